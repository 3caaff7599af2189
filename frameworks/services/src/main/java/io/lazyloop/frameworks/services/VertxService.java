package io.lazyloop.frameworks.services;

import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.util.concurrent.CompletableFuture;

/**
 * Items on Vert.x, with a virtual-thread verticle for each CPU. A verticle runs one handler at a
 * time until that awaits a future, so it uses Vert.x's own client, and not JDBC.
 */
public final class VertxService extends VerticleBase {
  /** Servers that ask for the same negative port share one of the kernel's choice. */
  private static final int SHARED_PORT = -1;

  private final Pool pool;
  private final CompletableFuture<Integer> port;

  private VertxService(Pool pool, CompletableFuture<Integer> port) {
    this.pool = pool;
    this.port = port;
  }

  public static void main(String[] args) {
    Vertx vertx = Vertx.vertx();
    String database = System.getProperty("database.url").substring("jdbc:".length());
    Pool pool =
        PgBuilder.pool()
            .with(new PoolOptions().setMaxSize(10))
            .connectingTo(PgConnectOptions.fromUri(database).setCachePreparedStatements(true))
            .using(vertx)
            .build();
    var options =
        new DeploymentOptions()
            .setThreadingModel(ThreadingModel.VIRTUAL_THREAD)
            .setInstances(Runtime.getRuntime().availableProcessors());
    var port = new CompletableFuture<Integer>();
    vertx.deployVerticle(() -> new VertxService(pool, port), options).await();
    Routes.announce(port.join());
  }

  @Override
  public Future<?> start() {
    return vertx
        .createHttpServer()
        .requestHandler(this::serve)
        .listen(SHARED_PORT, "127.0.0.1")
        .map(HttpServer::actualPort)
        .onSuccess(port::complete);
  }

  private void serve(HttpServerRequest request) {
    Tuple id = Tuple.of(Integer.parseInt(Routes.idOf(request.uri())));
    RowSet<Row> rows =
        pool.preparedQuery("select name from item where id = $1").execute(id).await();
    if (request.headers().contains(Routes.THREAD_HEADER)) {
      request.response().putHeader(Routes.THREAD_HEADER, Thread.currentThread().toString());
    }
    request.response().end(rows.size() > 0 ? rows.iterator().next().getString(0) : "");
  }
}
