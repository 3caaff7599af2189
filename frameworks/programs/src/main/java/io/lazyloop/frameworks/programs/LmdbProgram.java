package io.lazyloop.frameworks.programs;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Txn;

/**
 * Virtual threads that sync a journal, look a name up and talk to a child process inside LMDB's
 * write transactions. A transaction holds a mutex that belongs to its OS thread, so the program
 * hangs if one of those calls moves the thread.
 */
public final class LmdbProgram {
  private static final int MAP_BYTES = 64 << 20;

  private final Env<ByteBuffer> store;
  private final Dbi<ByteBuffer> messages;
  private final FileChannel journal;
  private final Process echo;

  private LmdbProgram(Env<ByteBuffer> store, FileChannel journal, Process echo) {
    this.store = store;
    this.journal = journal;
    this.echo = echo;
    messages = store.openDbi("messages", DbiFlags.MDB_CREATE);
  }

  public static void main(String[] arguments) throws Exception {
    int count = Integer.parseInt(arguments[0]);
    Path hosts = Files.writeString(Path.of("hosts"), "127.0.0.1 replica.test\n");
    System.setProperty("jdk.net.hosts.file", hosts.toString());
    System.setProperty("sun.net.inetaddr.ttl", "0");
    Process echo = new ProcessBuilder("cat").start();
    try (Env<ByteBuffer> store =
            Env.create().setMapSize(MAP_BYTES).open(new File("."), EnvFlags.MDB_NOSYNC);
        FileChannel journal = FileChannel.open(Path.of("journal"), CREATE, WRITE)) {
      LmdbProgram program = new LmdbProgram(store, journal, echo);
      program.writeOnVirtualThreads(count);
      Work.report(program.check(count) + " bytes stored, " + journal.size() + " in the journal");
    } finally {
      echo.destroy();
    }
  }

  private void writeOnVirtualThreads(int count) throws Exception {
    List<Callable<Integer>> writes =
        IntStream.range(0, Work.CLIENTS * count)
            .<Callable<Integer>>mapToObj(key -> () -> write(key))
            .toList();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Integer> write : threads.invokeAll(writes)) {
        write.get();
      }
    }
  }

  private int write(int key) throws IOException {
    byte[] message = Work.message(0, key);
    ByteBuffer storedKey = direct(key);
    ByteBuffer value = ByteBuffer.allocateDirect(message.length).put(0, message);
    try (Txn<ByteBuffer> transaction = store.txnWrite()) {
      messages.put(transaction, storedKey, value);
      journal.write(ByteBuffer.wrap(message));
      journal.force(false);
      byte[] replica = InetAddress.getAllByName("replica.test")[0].getAddress();
      echo.getOutputStream().write(replica);
      echo.getOutputStream().flush();
      echo.getInputStream().skipNBytes(replica.length);
      transaction.commit();
    }
    return key;
  }

  private long check(int count) {
    long bytes = 0;
    try (Txn<ByteBuffer> transaction = store.txnRead()) {
      for (int key = 0; key < Work.CLIENTS * count; key++) {
        ByteBuffer value = messages.get(transaction, direct(key));
        byte[] stored = new byte[value.remaining()];
        value.get(stored);
        bytes += Work.check(0, key, stored);
      }
    }
    return bytes;
  }

  private static ByteBuffer direct(int key) {
    return ByteBuffer.allocateDirect(Integer.BYTES).putInt(0, key);
  }
}
