package io.lazyloop.samples.net;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A static-file server. A slow reader holds one green thread, and no copy of the file. */
@Command(name = "file-server", description = "Serves the files under a directory over HTTP.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class FileServer implements Callable<Integer> {
  @Mixin private final Listener listener = new Listener();

  @Option(names = "--root", required = true, paramLabel = "DIR", description = "What to serve.")
  private Path root;

  @Override
  public Integer call() throws IOException, InterruptedException {
    listener.require(Files.isDirectory(root), "--root is not a directory: " + root);
    root = root.toRealPath();
    return listener.serve(HttpRequest.serving(this::answer));
  }

  private void answer(HttpRequest request) throws IOException {
    if (!request.method.equals("GET") && !request.isHead()) {
      request.reply("405 Method Not Allowed", "Allow: GET, HEAD");
      return;
    }
    Path path = find(request.target);
    if (path != null && Files.isDirectory(path)) {
      String directory = URI.create(request.target).getRawPath();
      if (!directory.endsWith("/")) { // Or the index page's relative links would be one level off.
        String name = directory.substring(directory.lastIndexOf('/') + 1);
        request.reply("301 Moved Permanently", "Location: ./" + name + "/");
        return;
      }
      path = find(directory + "index.html");
    }
    if (path == null || !Files.isRegularFile(path) || !Files.isReadable(path)) {
      request.reply("404 Not Found");
      return;
    }
    try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
      long size = file.size();
      request.startReply("200 OK", typeOf(path), size, "X-Content-Type-Options: nosniff");
      request.client.sendFile(file, 0, request.isHead() ? 0 : size);
    }
  }

  /** The real path that a target names, if it exists, is under the root and is not hidden. */
  private @Nullable Path find(String target) {
    try {
      String decoded = Objects.requireNonNullElse(URI.create(target).getPath(), "");
      // This also refuses "..", which could otherwise probe for directories outside.
      if (!decoded.startsWith("/") || decoded.contains("/.")) {
        return null;
      }
      Path real = root.resolve("." + decoded).toRealPath();
      return real.startsWith(root) ? real : null; // A symbolic link may lead anywhere.
    } catch (IOException | IllegalArgumentException noSuchFile) {
      return null;
    }
  }

  private static String typeOf(Path path) {
    String type = URLConnection.guessContentTypeFromName(path.getFileName().toString());
    return Objects.requireNonNullElse(type, "application/octet-stream");
  }
}
