package io.lazyloop.frameworks.harness;

import io.lazyloop.testkit.MarkdownPage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/bench-frameworks report}. */
@Command(
    name = "report",
    showDefaultValues = true,
    description = "Prints the tables of all that has been measured against stock.")
final class ReportCommand implements Callable<Integer> {
  @Option(
      names = "--publish",
      paramLabel = "PAGE",
      description = "Also puts them between the markers of a Markdown page.")
  private @Nullable Path page;

  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException {
    String tables = common.report().render();
    if (page != null) {
      MarkdownPage.replace(page, "frameworks report", tables);
    }
    System.out.print(tables);
    return 0;
  }
}
