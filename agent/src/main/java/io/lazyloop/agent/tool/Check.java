package io.lazyloop.agent.tool;

import io.lazyloop.agent.diagnostics.Text;
import io.lazyloop.agent.engine.Backends;
import io.lazyloop.agent.jdk.hooks.Hook;
import io.lazyloop.agent.jdk.hooks.HookSurvey;
import io.lazyloop.agent.jdk.hooks.HookTable;
import io.lazyloop.internal.io.Backend;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * {@code check}: tries each hook on this JDK, looks for each of its members that the agent uses,
 * and then starts a JVM under the agent with each backend in turn, until one passes.
 */
public final class Check {
  /** The words by which the line of {@code log-start} says that the agent has started. */
  public static final String RUNS_WITH = " runs with";

  /** Not strict, because a JDK on which a feature is off is still served. */
  private static final String TRIAL_OPTIONS = "enabled=true,strict=false,log-start=true";

  private Check() {}

  /**
   * Returns the exit status.
   *
   * @param options those that the environment sets; "hooks" asks for a line for every hook, and
   *     "unserved" says why this release is not served
   */
  public static int run(Map<String, String> options)
      throws IOException, InterruptedException, URISyntaxException {
    row("JDK", Runtime.version() + ", " + System.getProperty("java.vendor"));
    row(
        "system",
        String.join(
            " ",
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch")));
    row("processors", Integer.toString(Runtime.getRuntime().availableProcessors()));
    row("MXBean", needs("java.management"));
    row("JFR events", needs("jdk.jfr"));
    row("top", needs("jdk.attach"));

    List<Backend> candidates = Backends.candidates(options.getOrDefault("backend", "auto"));
    boolean showsAll = options.containsKey("hooks");
    surveyHooks(candidates.getFirst(), showsAll);
    report("private", "members", MemberSurvey.ofTable(), showsAll);
    report("internal", "links", MemberSurvey.ofLinks(), showsAll);
    String unserved =
        options.containsKey("unserved") ? options.get("unserved") : MemberSurvey.refusal();
    if (unserved != null) {
      System.out.printf("%nNot served: %s.%n", unserved);
      return 1;
    }
    for (Backend backend : candidates) {
      Optional<String> refusal = refusalOf(backend, options.getOrDefault("newer-jdk", "stock"));
      row(backend.optionName(), refusal.orElse("loads, and passes the self-test"));
      if (refusal.isEmpty()) {
        System.out.printf("%nServed, by %s: %s.%n", backend.optionName(), meaning(backend));
        return 0;
      }
    }
    System.out.printf("%nNot served.%n");
    return 1;
  }

  private static void surveyHooks(Backend backend, boolean showsAll) throws IOException {
    Map<String, List<Hook>> groups = new LinkedHashMap<>();
    groups.put("essential", HookTable.required(backend, false, false));
    HookTable.features(backend, true)
        .forEach((feature, hooks) -> groups.put(feature.label(), hooks));
    List<Hook> ofOptions = new ArrayList<>(HookTable.required(backend, true, true));
    groups.values().forEach(ofOptions::removeAll);
    groups.put("options", ofOptions);
    groups.put("on demand", HookTable.diagnostic());
    for (Map.Entry<String, List<Hook>> group : groups.entrySet()) {
      List<Finding> findings = new ArrayList<>();
      for (Hook hook : group.getValue()) {
        findings.add(new Finding(hook.describe(), HookSurvey.obstacle(hook)));
      }
      report(group.getKey(), "hooks", findings, showsAll);
    }
  }

  private static void report(String group, String kind, List<Finding> findings, boolean showsAll) {
    long fitting = findings.stream().filter(Finding::fits).count();
    row(group, fitting + " of " + findings.size() + " " + kind + " fit");
    for (Finding finding : findings) {
      if (showsAll || !finding.fits()) {
        row("", (finding.fits() ? "fits" : finding.obstacle()) + ": " + finding.need());
      }
    }
  }

  private static String needs(String module) {
    return ModuleLayer.boot().findModule(module).isPresent()
        ? "available"
        : "not available: this runtime has no " + module;
  }

  private static Optional<String> refusalOf(Backend backend, String newerJdk)
      throws IOException, InterruptedException, URISyntaxException {
    Path jar = MemberSurvey.agentJar();
    String options = TRIAL_OPTIONS + ",newer-jdk=" + newerJdk + ",backend=" + backend.optionName();
    ProcessBuilder trial =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-javaagent:" + jar + "=" + options,
                "--version")
            .redirectInput(Redirect.INHERIT)
            .redirectOutput(Redirect.DISCARD);
    // These may name the agent too, and the first mention would count.
    trial
        .environment()
        .keySet()
        .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    Process process = trial.start();
    String said = String.join(" ", process.errorReader().readAllLines());
    int status = process.waitFor();
    return status == 0 && said.contains(RUNS_WITH)
        ? Optional.empty()
        : Optional.of(
            said.isBlank()
                ? "the JVM ended with status " + status
                : said.replaceFirst("^lazyloop: ", ""));
  }

  private static String meaning(Backend backend) {
    return switch (backend) {
      case IO_URING ->
          "the loops poll the sockets, batch their system calls and read files without blocking";
      case EPOLL -> "the loops poll the sockets, and files that would block go to a pool";
      case KQUEUE -> "the loops poll the sockets";
      case JDK -> "the loops only schedule, and the JDK's own poller serves the sockets";
    };
  }

  private static void row(String name, String value) {
    System.out.printf("%-12s%s%n", name, Text.oneLine(value));
  }
}
