package io.lazyloop.samples.portscan;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only parses: nothing here opens a socket. */
class InputTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.0/30\n127.0.1.1\n",
        "\uFEFF127.0.0.0/30\r\n127.0.1.1",
        "127.0.0.0/30\r127.0.1.1\r",
        "# the lab\n\n \t127.0.0.0/30 # desks\n127.0.1.1\u00a0\n\n",
        "127.0.1.1/32\n127.0.0.2\n127.0.0.1/30\n127.0.0.0/31\n127.0.1.1\n"
      })
  void theseFilesMeanTheSame(String text) throws IOException {
    assertThat(read(text)).containsExactly("127.0.0.0/30", "127.0.1.1/32");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost",
        "127.1",
        "127.0.0.010",
        "127.0.0.256",
        "127.0.0.1/33",
        "127.0.0.1/7",
        "127.0.0.1/",
        "127.0.0.1:80",
        "127.0.0.1 127.0.0.2",
        "::1/64",
        "::1::"
      })
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> read("127.0.0.1\n\n" + line))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("line 3: \"" + line + "\"");
  }

  @Test
  void anEmptyFileOrAnotherEncodingIsRefused() throws IOException {
    assertThatThrownBy(() -> read("# nothing\n")).hasMessageContaining("names no range");
    Path wide = Files.writeString(directory.resolve("wide"), "\uFEFF127.0.0.1\n", UTF_16LE);
    assertThatThrownBy(() -> AddressRange.read(wide)).hasMessageContaining("as UTF-8");
  }

  @Test
  void aRangeListsItsAddresses() {
    AddressRange range = AddressRange.parse("127.200.0.0/23");
    assertThat(range.size()).isEqualTo(512);
    assertThat(range.address(511).getHostAddress()).isEqualTo("127.200.1.255");
    assertThat(AddressRange.parse("::1").address(0).isLoopbackAddress()).isTrue();
  }

  @Test
  void portsAreSortedAndDistinct() {
    assertThat(PortList.parse("80, 22,79-81,65535")).containsExactly(22, 79, 80, 81, 65535);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0", "65536", "81-80", "80-", "ssh", "-1"})
  void aBadPortIsNamed(String item) {
    assertThatThrownBy(() -> PortList.parse("22," + item)).hasMessageContaining("\"" + item + "\"");
  }

  private List<String> read(String text) throws IOException {
    Path file = Files.writeString(directory.resolve("cidrs"), text);
    return AddressRange.read(file).stream().map(AddressRange::toString).toList();
  }
}
