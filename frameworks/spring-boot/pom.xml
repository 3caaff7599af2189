<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.lazyloop</groupId>
    <artifactId>lazyloop-frameworks</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>lazyloop-frameworks-spring-boot</artifactId>
  <description>A Spring Boot application as two fat jars: without the library, and with a lane</description>

  <properties>
    <maven.compiler.parameters>true</maven.compiler.parameters>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot.version}</version>
        <scope>import</scope>
        <type>pom</type>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-restclient</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.lazyloop</groupId>
      <artifactId>lazyloop-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.lazyloop</groupId>
      <artifactId>lazyloop-testkit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>shop</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <version>${spring-boot.version}</version>
        <executions>
          <execution>
            <id>plain</id>
            <goals>
              <goal>repackage</goal>
            </goals>
            <configuration>
              <classifier>plain</classifier>
              <excludes>
                <exclude>
                  <groupId>io.lazyloop</groupId>
                  <artifactId>lazyloop-api</artifactId>
                </exclude>
              </excludes>
            </configuration>
          </execution>
          <execution>
            <id>lane</id>
            <goals>
              <goal>repackage</goal>
            </goals>
            <configuration>
              <classifier>lane</classifier>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
