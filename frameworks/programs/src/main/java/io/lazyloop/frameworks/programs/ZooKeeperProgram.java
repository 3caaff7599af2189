package io.lazyloop.frameworks.programs;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A server with its log on disk. Each client writes a node, awaits its watch and reads it back. */
public final class ZooKeeperProgram {
  private static final int TICK_MILLIS = 3000;
  private static final int SESSION_MILLIS = 20 * TICK_MILLIS;

  private ZooKeeperProgram() {}

  public static void main(String[] args) throws Exception {
    int messages = Integer.parseInt(args[0]);
    var server = new ZooKeeperServer(new File("data"), new File("data"), TICK_MILLIS);
    var listener =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 2 * Work.CLIENTS);
    listener.startup(server);
    try {
      String address = "127.0.0.1:" + listener.getLocalPort();
      long bytes = Work.onEachClient(client -> writeAndWatch(address, client, messages));
      int version = server.getZKDatabase().getNode("/client-0").stat.getVersion();
      Work.report(bytes + " bytes, version " + version);
    } finally {
      listener.shutdown();
      listener.join();
      server.getTxnLogFactory().close();
    }
  }

  private static long writeAndWatch(String address, int client, int messages) throws Exception {
    String node = "/client-" + client;
    Semaphore changes = new Semaphore(0);
    Watcher onChange = _ -> changes.release();
    ZooKeeper session = new ZooKeeper(address, SESSION_MILLIS, _ -> {});
    try {
      session.create(node, new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      session.exists(node, onChange);
      long checked = 0;
      for (int index = 0; index < messages; index++) {
        session.setData(node, Work.message(client, index), index);
        changes.acquire();
        checked += Work.check(client, index, session.getData(node, onChange, null));
      }
      return checked;
    } finally {
      session.close();
    }
  }
}
