<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.lazyloop</groupId>
    <artifactId>lazyloop-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>lazyloop-agent</artifactId>
  <description>The Java agent that puts every virtual thread on the loops</description>

  <properties>
    <module.name>io.lazyloop.agent</module.name>
    <behaviour.flags>--enable-native-access=ALL-UNNAMED -Dbehaviour.disk=target</behaviour.flags>
    <behaviour.agent>-javaagent:target/lazyloop.jar=strict=true</behaviour.agent>
    <behaviour.loops>8</behaviour.loops>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lazyloop</groupId>
      <artifactId>lazyloop-io-wrappers</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <useModulePath>false</useModulePath>
          <includes>
            <include>**/behaviour/*IT.java</include>
          </includes>
          <environmentVariables>
            <!-- The tests compare the C library's error messages. -->
            <LC_MESSAGES>C</LC_MESSAGES>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <!-- Runs the other integration tests, and judges the results of all runs. -->
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <includes combine.self="override">
                <include>**/*IT.java</include>
              </includes>
              <excludes>
                <exclude>**/behaviour/*</exclude>
              </excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- The runs of the behaviour tests: all by default, or those named, as in -Pstock,epoll. -->
  <profiles>
    <profile>
      <id>stock</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>stock</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <argLine>${behaviour.flags} -Dbehaviour.run=stock</argLine>
                  <reportNameSuffix>stock</reportNameSuffix>
                  <excludedGroups>agent-only</excludedGroups>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>epoll</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>epoll</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <argLine>${behaviour.flags} -Dbehaviour.run=epoll ${behaviour.agent},backend=epoll</argLine>
                  <reportNameSuffix>epoll</reportNameSuffix>
                  <skip>${notLinux}</skip>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- A named backend would stop the JVM where the kernel refuses it. With "auto" the tests
           can skip themselves there, and elsewhere they check that rings are in use. -->
      <id>io_uring</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>io_uring</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <argLine>${behaviour.flags} -Dbehaviour.run=io_uring ${behaviour.agent},backend=auto</argLine>
                  <reportNameSuffix>io_uring</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>jdk</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>jdk</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <argLine>${behaviour.flags} -Dbehaviour.run=jdk ${behaviour.agent},backend=jdk</argLine>
                  <reportNameSuffix>jdk</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>stress</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>stress</id>
                <goals>
                  <goal>integration-test</goal>
                </goals>
                <configuration>
                  <argLine>${behaviour.flags} -Dbehaviour.run=stress ${behaviour.agent} -Dlazyloop.loops=${behaviour.loops} -Dlazyloop.internal.stress=true</argLine>
                  <reportNameSuffix>stress</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
