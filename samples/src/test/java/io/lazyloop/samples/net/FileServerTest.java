package io.lazyloop.samples.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileServerTest {
  @TempDir static Path directory;
  private static RunningSample server;

  @BeforeAll
  static void start() throws IOException {
    Path root = Files.createDirectory(directory.resolve("site"));
    Path outside = Files.createDirectory(directory.resolve("site-private"));
    Path secret = Files.writeString(outside.resolve("secret.txt"), "secret");
    Files.writeString(root.resolve("a b+c.txt"), "plain");
    Files.writeString(root.resolve(".hidden"), "secret");
    Files.writeString(Files.createDirectory(root.resolve("docs")).resolve("index.html"), "index");
    Files.createSymbolicLink(root.resolve("inside.txt"), Path.of("a b+c.txt"));
    Files.createSymbolicLink(root.resolve("file-link"), secret);
    Files.createSymbolicLink(root.resolve("directory-link"), outside);
    Files.createSymbolicLink(root.resolve("index.html"), secret);
    server = RunningSample.start("file-server", "--root", root.toString());
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  @Test
  void servesFilesIndexesAndLinksWithinTheRoot() throws IOException {
    assertThat(server.get("/a%20b+c.txt?v=1"))
        .startsWith("HTTP/1.1 200")
        .contains("Content-Type: text/plain\r\n", "Content-Length: 5\r\n")
        .endsWith("\r\n\r\nplain");
    assertThat(server.get("/inside.txt")).endsWith("\r\n\r\nplain");
    assertThat(server.get("/docs")).startsWith("HTTP/1.1 301").contains("Location: ./docs/\r\n");
    assertThat(server.get("/docs/")).contains("text/html").endsWith("\r\n\r\nindex");
  }

  @Test
  void headHasNoBodyAndKeepsTheConnection() throws IOException {
    assertThat(server.exchange("HEAD /docs/ HTTP/1.1\r\n\r\nGET /docs/ HTTP/1.1\r\n\r\n"))
        .contains("\r\n\r\nHTTP/1.1 200")
        .containsOnlyOnce("index");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/../site-private/secret.txt",
        "/docs/../../site-private/secret.txt",
        "/%2e%2e/site-private/secret.txt",
        "/docs%2f..%2f..%2fsite-private%2fsecret.txt",
        "../site-private/secret.txt",
        "/file-link",
        "/directory-link/secret.txt",
        "/",
        "/.hidden",
        "/inside.txt%00",
        "/%zz",
        "/missing"
      })
  void servesNothingElse(String target) throws IOException {
    assertThat(server.get(target)).startsWith("HTTP/1.1 404").doesNotContain("secret");
  }

  @Test
  void anAbsolutePathStaysUnderTheRoot() throws IOException {
    String secret = directory.resolve("site-private/secret.txt").toString();
    assertThat(server.get(secret)).startsWith("HTTP/1.1 404");
    assertThat(server.get("/%2f" + secret)).startsWith("HTTP/1.1 404");
  }

  @Test
  void anUnreadBodyIsNotTakenForARequest() throws IOException {
    String body = "GET /docs/ HTTP/1.1\r\n\r\n";
    assertThat(server.exchange("PUT / HTTP/1.1\r\nContent-Length: 23\r\n\r\n" + body))
        .startsWith("HTTP/1.1 405")
        .containsOnlyOnce("HTTP/1.1");
  }

  @Test
  void malformedAndOversizedRequestsGet400() throws IOException {
    assertThat(server.exchange("hello\r\n\r\n")).startsWith("HTTP/1.1 400");
    assertThat(server.get("/" + "x".repeat(9000))).contains("400", "longer than 8192");
    assertThat(server.exchange("GET / HTTP/1.1\r\n" + "A: b\r\n".repeat(101) + "\r\n"))
        .startsWith("HTTP/1.1 400");
    assertThat(server.exchange("GET / HTTP/1.1\r\nContent-Length: 1, 2\r\n\r\n"))
        .startsWith("HTTP/1.1 400");
  }
}
