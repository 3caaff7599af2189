package io.lazyloop.agent.tool;

import static org.assertj.core.api.Assertions.assertThat;

import io.lazyloop.agent.tool.MemberTable.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemberTableTest {
  private record Member(String name, int running, int limit, int queued, long good, long bad) {}

  private static List<String> rows(List<Member> before, List<Member> after) {
    return new MemberTable<>("NAME", Member::name)
            .column("RUNNING", Role.RUNNING, Member::running)
            .column("LIMIT", Role.LIMIT, Member::limit)
            .column("QUEUED", Role.BACKLOG, Member::queued)
            .column("OK", Role.GOOD, Member::good)
            .column("FAILED", Role.BAD, Member::bad)
            .between(before, after, Long::toString)
            .lines(100)
            .stream()
            .skip(2)
            .map(line -> line.replaceAll(" +", " "))
            .toList();
  }

  @Test
  void thoseInMostTroubleInThisIntervalComeFirst() {
    List<Member> before = List.of(new Member("b-recovered", 0, 4, 0, 0, 900));
    List<Member> after =
        List.of(
            new Member("a-idle", 0, 4, 0, 0, 0),
            new Member("b-recovered", 0, 4, 0, 10, 900),
            new Member("c-busy", 3, 4, 0, 1000, 0),
            new Member("d-behind", 4, 4, 9, 1000, 0),
            new Member("e-flaky", 1, 4, 0, 1000, 50),
            new Member("f-down", 0, 4, 0, 0, 5));
    assertThat(rows(before, after))
        .containsExactly(
            "f-down 0 4 0 0 5",
            "e-flaky 1 4 0 1000 50",
            "d-behind 4 4 9 1000 0",
            "c-busy 3 4 0 1000 0",
            "a-idle 0 4 0 0 0",
            "b-recovered 0 4 0 10 0");
  }

  @Test
  void membersOfOneNameShareARow() {
    Member twin = new Member("twin", 1, 2, 3, 4, 5);
    assertThat(rows(List.of(), List.of(twin, twin))).containsExactly("twin 2 4 6 8 10");
    assertThat(rows(List.of(twin, twin), List.of(twin))).containsExactly("twin 1 2 3 0 0");
  }
}
