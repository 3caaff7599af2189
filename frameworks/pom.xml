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
  <artifactId>lazyloop-frameworks</artifactId>
  <packaging>pom</packaging>
  <description>Applications on common frameworks, tested and measured under the agent</description>

  <modules>
    <module>services</module>
    <module>programs</module>
    <module>spring-boot</module>
    <module>micronaut</module>
    <module>harness</module>
  </modules>

  <properties>
    <module.name>io.lazyloop.frameworks</module.name>
    <grpc.version>1.84.1</grpc.version>
    <spring-boot.version>4.2.0</spring-boot.version>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- Not with the rest: they take long to build and to start, and serve the measurement. -->
      <id>large-stacks</id>
      <modules>
        <module>quarkus</module>
        <module>spring-catalogue</module>
      </modules>
    </profile>
  </profiles>
</project>
