package io.lazyloop.frameworks.catalogue;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Spring MVC on Tomcat and virtual threads, with JPA, Redis, JSON, Actuator and a log file. */
@SpringBootApplication
public class Catalogue {
  public static void main(String[] args) {
    var context = SpringApplication.run(Catalogue.class, args);
    System.out.println(
        "Server started on port " + context.getEnvironment().getProperty("local.server.port"));
  }
}
