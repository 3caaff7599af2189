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
  <artifactId>lazyloop-kqueue-epoll-bridge</artifactId>
  <name>lazyloop kqueue and epoll bridge</name>
  <description>epoll, kqueue and io_uring through the Foreign Function API</description>

  <properties>
    <module.name>io.lazyloop.bridge</module.name>
    <!-- The tests read the descriptor numbers of the JDK's channels. -->
    <argLine>--enable-native-access=ALL-UNNAMED --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.lazyloop</groupId>
      <artifactId>lazyloop-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- The first indified concatenation costs tens of milliseconds of start-up. -->
            <arg>-XDstringConcat=inline</arg>
            <arg>--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
