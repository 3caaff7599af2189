package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The databases. Each is started anew from the installed program, on a free loopback port. */
enum Store implements Backend {
  /** Has a table of items 0 to 9999, which is all that its one reachable user may read. */
  POSTGRESQL("initdb", "postgresql") {
    @Override
    public String start(Rig rig) throws IOException, InterruptedException {
      Path initdb = requireProgram().toRealPath();
      String postgres = initdb.resolveSibling("postgres").toString();
      Path data = Files.createDirectory(rig.folder().resolve("postgresql"));
      if (isRoot()) {
        rig.run(ChildProcess.of("chown", NOBODY, data.toString()), "");
      }
      String folder = "-D" + data;
      rig.run(unprivileged(initdb.toString(), folder, "-Uowner", "-Areject", "--no-sync"), "");
      rig.run(
          unprivileged(postgres, "--single", folder, "-F", "-cexit_on_error=on", "postgres"),
          """
          create table item (id int primary key, name text)
          insert into item select n, 'item ' || n from generate_series(0, 9999) n
          create role shop login
          grant select on item to shop
          """);
      Files.writeString(data.resolve("pg_hba.conf"), "host postgres shop 127.0.0.1/32 trust\n");
      Server server =
          rig.start(
              name(),
              unprivileged(postgres, folder, "-F", "-h127.0.0.1", "-p" + freePort(), "-k", ""),
              "port (\\d+).*ready to accept connections");
      return "-Ddatabase.url=jdbc:postgresql://127.0.0.1:" + server.port() + "/postgres?user=shop";
    }
  },

  REDIS("redis-server", "redis-server") {
    @Override
    public String start(Rig rig) throws IOException, InterruptedException {
      String redis = requireProgram().toString();
      Server server =
          rig.start(
              name(),
              ChildProcess.of(redis, "--bind", "127.0.0.1", "--port", freePort(), "--save", ""),
              "port=(\\d+).*Ready to accept connections");
      return "-Dredis.port=" + server.port();
    }
  };

  private static final String NOBODY = "65534";

  private final String program;
  private final String debianPackage;

  Store(String program, String debianPackage) {
    this.program = program;
    this.debianPackage = debianPackage;
  }

  boolean isInstalled() {
    return findProgram().isPresent();
  }

  String howToInstall() {
    return program + " is not on PATH: install the package " + debianPackage;
  }

  Path requireProgram() {
    return findProgram().orElseThrow(() -> new IllegalStateException(howToInstall()));
  }

  private Optional<Path> findProgram() {
    Stream<Path> onPath =
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .map(Path::of);
    // Debian keeps PostgreSQL's server programs off the PATH.
    Stream<Path> debian =
        Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
            .flatMap(Arrays::stream)
            .sorted(Comparator.reverseOrder())
            .map(version -> version.toPath().resolve("bin"));
    return Stream.concat(onPath, debian)
        .map(folder -> folder.resolve(program).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  /** PostgreSQL refuses to run as root. */
  private static ChildProcess.Builder unprivileged(String... command) {
    ChildProcess.Builder program = ChildProcess.of(command);
    return isRoot()
        ? program.under("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups")
        : program;
  }

  private static String freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return Integer.toString(socket.getLocalPort());
    }
  }
}
