package io.lazyloop.frameworks.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/**
 * Makes unary calls with as little of HTTP/2 as they need, since grpc-java's own client would take
 * as much CPU as the server. The path {@code /items/42} calls {@code Routes/items} with the string
 * "42". Messages are protobuf's wrappers, and shorter than 128 bytes.
 */
final class GrpcConnection implements Connection {
  private static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  private static final int INITIAL_WINDOW = 65_535;

  // The types of frames.
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int RST_STREAM = 3;
  private static final int SETTINGS = 4;
  private static final int PING = 6;
  private static final int GOAWAY = 7;
  private static final int WINDOW_UPDATE = 8;

  // Their flags.
  private static final int END_STREAM = 1;
  private static final int ACK = 1;
  private static final int END_HEADERS = 4;

  // HPACK's prefixes, and the places in its table.
  private static final int FROM_TABLE = 0x80;
  private static final int INTO_TABLE = 0x40;
  private static final int AUTHORITY = 1;
  private static final int METHOD_POST = 3;
  private static final int PATH = 4;
  private static final int SCHEME_HTTP = 6;
  private static final int CONTENT_TYPE = 31;
  private static final int NEWEST_ENTRY = 62;

  /** In protobuf: field 1, which has a length. */
  private static final byte VALUE_TAG = 0x0a;

  /** Before a value stand gRPC's flag and length, and the field's tag and length. */
  private static final int VALUE_OFFSET = 7;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  /** A client's streams have odd numbers. */
  private int stream = -1;

  GrpcConnection(int port) throws IOException {
    socket = Connection.socketTo(port);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    out.writeBytes(PREFACE);
    write(SETTINGS, 0, 0, new byte[0]);
    // This is more than the answers of any run, so the window needs no further update.
    write(
        WINDOW_UPDATE,
        0,
        0,
        ByteBuffer.allocate(4).putInt(Integer.MAX_VALUE - INITIAL_WINDOW).array());
    out.flush();
  }

  @Override
  public boolean call(String path) throws IOException {
    ask(path);
    return true;
  }

  /** Returns the answer as text. The server sends no message with a failure. */
  String ask(String path) throws IOException {
    int slash = path.lastIndexOf('/');
    byte[] id = path.substring(slash + 1).getBytes(UTF_8);
    stream += 2;
    write(HEADERS, END_HEADERS, stream, headers("/Routes" + path.substring(0, slash)));
    var message = ByteBuffer.allocate(VALUE_OFFSET + id.length);
    message.put((byte) 0).putInt(2 + id.length).put(VALUE_TAG).put((byte) id.length).put(id);
    write(DATA, END_STREAM, stream, message.array());
    out.flush();
    byte[] answer = readStream();
    if (answer.length < VALUE_OFFSET) {
      throw new IOException("the call of " + path + " had no answer");
    }
    return new String(answer, VALUE_OFFSET, answer.length - VALUE_OFFSET, UTF_8);
  }

  /** The first call puts three headers into the server's table, and later ones refer to them. */
  private byte[] headers(String method) {
    var block = new ByteArrayOutputStream();
    block.write(FROM_TABLE | METHOD_POST);
    block.write(FROM_TABLE | SCHEME_HTTP);
    literal(block, PATH, method);
    if (stream == 1) {
      literal(block, INTO_TABLE | AUTHORITY, "127.0.0.1");
      literal(block, INTO_TABLE | CONTENT_TYPE, "application/grpc");
      literal(block, INTO_TABLE, "te", "trailers");
    } else {
      for (int entry = NEWEST_ENTRY + 2; entry >= NEWEST_ENTRY; entry--) {
        block.write(FROM_TABLE | entry);
      }
    }
    return block.toByteArray();
  }

  private static void literal(ByteArrayOutputStream block, int prefix, String... strings) {
    block.write(prefix);
    for (String string : strings) {
      block.write(string.length());
      block.writeBytes(string.getBytes(US_ASCII));
    }
  }

  private byte[] readStream() throws IOException {
    var data = new ByteArrayOutputStream();
    while (true) {
      int lengthAndType = in.readInt();
      int type = lengthAndType & 0xff;
      int flags = in.readUnsignedByte();
      in.skipNBytes(Integer.BYTES); // Only one stream is open.
      byte[] payload = new byte[lengthAndType >>> 8];
      in.readFully(payload);
      if (type == RST_STREAM || type == GOAWAY) {
        throw new IOException("the server gave up the call or the connection");
      } else if (type == DATA) {
        data.writeBytes(payload);
      } else if (type == HEADERS && (flags & END_STREAM) != 0) {
        return data.toByteArray();
      } else if ((type == SETTINGS || type == PING) && (flags & ACK) == 0) {
        write(type, ACK, 0, type == PING ? payload : new byte[0]);
        out.flush();
      }
    }
  }

  private void write(int type, int flags, int streamId, byte[] payload) throws IOException {
    out.writeInt(payload.length << 8 | type);
    out.writeByte(flags);
    out.writeInt(streamId);
    out.write(payload);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
