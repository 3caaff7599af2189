package io.lazyloop.frameworks.quarkus;

import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Netty's loops hand each request to a virtual thread, which reads one row. */
@Path("/items")
public class Items {
  private static final String THREAD_HEADER = "Served-By";

  private final DataSource pool;

  Items(DataSource pool) {
    this.pool = pool;
  }

  /** Tells a client that asks which thread, on which carrier, serves its request. */
  @GET
  @Path("{id}")
  @Produces(MediaType.TEXT_PLAIN)
  @RunOnVirtualThread
  public Response name(@PathParam("id") int id, @HeaderParam(THREAD_HEADER) @Nullable String asked)
      throws SQLException {
    try (var connection = pool.getConnection();
        var query = connection.prepareStatement("select name from item where id = ?")) {
      query.setInt(1, id);
      try (var rows = query.executeQuery()) {
        return Response.ok(rows.next() ? rows.getString(1) : "")
            .header(THREAD_HEADER, asked == null ? null : Thread.currentThread().toString())
            .build();
      }
    }
  }
}
