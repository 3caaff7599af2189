package io.lazyloop.behaviour;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Seeded operations on one file, through several handles that are closed and reopened. */
final class FileSequence {
  private static final int STEPS = 150;
  private static final int LARGEST = 200_000;

  private final SplittableRandom random;
  private final Transcript transcript;
  private final Path path;

  // Written by the sequence's thread only.
  private RandomAccessFile file;
  private FileInputStream in;
  private FileOutputStream out;
  private FileChannel opened;

  private FileSequence(long seed, Path path) {
    this.random = new SplittableRandom(seed);
    this.transcript = new Transcript("file seed " + seed);
    this.path = path;
  }

  static String run(long seed) throws IOException {
    try (DiskFolder folder = new DiskFolder()) {
      FileSequence sequence = new FileSequence(seed, folder.cold(Payload.of(seed, 2 * LARGEST)));
      sequence.open();
      for (int step = 0; step < STEPS; step++) {
        sequence.step();
      }
      sequence.close();
      sequence.transcript.step(
          "content", () -> Transcript.digest(Files.readAllBytes(sequence.path)));
      return sequence.transcript.toString();
    }
  }

  private void open() throws IOException {
    file = new RandomAccessFile(path.toFile(), random.nextInt(5) == 0 ? "r" : "rw");
    boolean shared = random.nextInt(3) == 0;
    in = shared ? new FileInputStream(file.getFD()) : new FileInputStream(path.toFile());
    out = shared ? new FileOutputStream(file.getFD()) : new FileOutputStream(path.toFile(), true);
    opened =
        random.nextInt(4) == 0
            ? FileChannel.open(path, APPEND)
            : FileChannel.open(path, READ, WRITE);
  }

  private void close() throws IOException {
    file.close();
    in.close();
    out.close();
    opened.close();
  }

  private void step() {
    int which = random.nextInt(8);
    FileChannel channel =
        which == 0
            ? in.getChannel()
            : which == 1 ? out.getChannel() : which < 5 ? file.getChannel() : opened;
    byte[] bytes = Payload.of(random.nextLong(), Transcript.randomLength(random, LARGEST));
    int offset = random.nextInt(bytes.length / 4 + 1);
    int length = bytes.length - offset;
    long position = random.nextInt(-2000, 3 * LARGEST);
    ByteBuffer buffer =
        (random.nextBoolean()
                ? ByteBuffer.allocateDirect(bytes.length)
                : ByteBuffer.allocate(bytes.length))
            .put(0, bytes)
            .position(offset);
    ByteBuffer[] two = {ByteBuffer.allocate(offset), buffer};
    if (random.nextInt(30) == 0) {
      Thread.currentThread().interrupt();
    }
    switch (random.nextInt(26)) {
      case 0, 1 ->
          transcript.step(
              "file.read", () -> file.read(bytes, offset, length) + " " + Transcript.digest(bytes));
      case 2, 3 ->
          transcript.step(
              "in.read", () -> in.read(bytes, offset, length) + " " + Transcript.digest(bytes));
      case 4 -> transcript.step("read a byte", () -> in.read() + " " + file.read());
      case 5 -> transcript.voidStep("file.write", () -> file.write(bytes, offset, length));
      case 6 -> transcript.voidStep("out.write", () -> out.write(bytes, offset, length));
      case 7 ->
          transcript.voidStep(
              "write a byte",
              () -> (which < 4 ? (DataOutput) file : new DataOutputStream(out)).write(offset));
      case 8, 9 ->
          transcript.step("channel.read", () -> channel.read(buffer) + " " + describe(buffer));
      case 10, 11 ->
          transcript.step(
              "channel.read at", () -> channel.read(buffer, position) + " " + describe(buffer));
      case 12 ->
          transcript.step(
              "channel.read two",
              () -> channel.read(two) + " " + describe(two[0]) + " " + describe(buffer));
      case 13 ->
          transcript.step("channel.write", () -> channel.write(buffer) + " " + buffer.position());
      case 14 ->
          transcript.step(
              "channel.write at", () -> channel.write(buffer, position) + " " + buffer.position());
      case 15 ->
          transcript.step("channel.write two", () -> channel.write(two) + " " + buffer.position());
      case 16 -> transcript.voidStep("seek", () -> file.seek(position));
      case 17 -> transcript.step("position", () -> channel.position(position).position());
      case 18 -> transcript.step("truncate", () -> channel.truncate(position + LARGEST).size());
      case 19 -> transcript.step("skip", () -> in.skip(length) + " " + in.available());
      case 20 ->
          transcript.step(
              "positions",
              () -> channel.position() + " " + file.getFilePointer() + " " + file.length());
      case 21 ->
          transcript.step(
              "readAllBytes",
              () -> Transcript.digest(which < 4 ? in.readAllBytes() : Files.readAllBytes(path)));
      case 22 ->
          transcript.voidStep(
              "sync", which < 4 ? () -> file.getFD().sync() : () -> channel.force(offset % 2 == 0));
      case 23 -> transcript.voidStep("evict", () -> Libc.evict(path));
      case 24 -> transcript.voidStep("close one", which == 7 ? opened::close : () -> {});
      default ->
          transcript.voidStep(
              "reopen",
              () -> {
                close();
                open();
              });
    }
  }

  private static String describe(ByteBuffer buffer) {
    return Transcript.digest(Payload.filledPart(buffer));
  }
}
