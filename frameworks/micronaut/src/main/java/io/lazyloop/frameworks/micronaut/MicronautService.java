package io.lazyloop.frameworks.micronaut;

import io.micronaut.runtime.Micronaut;
import io.micronaut.runtime.server.EmbeddedServer;

/** A service on Micronaut, whose blocking routes run on virtual threads. */
public final class MicronautService {
  private MicronautService() {}

  public static void main(String[] args) {
    var context = Micronaut.build(args).mainClass(MicronautService.class).banner(false).start();
    System.out.println("Server started on port " + context.getBean(EmbeddedServer.class).getPort());
  }
}
