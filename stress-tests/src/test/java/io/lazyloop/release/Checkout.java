package io.lazyloop.release;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;

/** The project's own files. Maven runs a test in its module's folder. */
final class Checkout {
  static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  private Checkout() {}

  static List<String> modules() {
    return pomValues("", "modules/module");
  }

  /** The text of the elements at a path such as {@code modules/module} in a module's POM. */
  static List<String> pomValues(String module, String path) {
    return pomValues(ROOT.resolve(module).resolve("pom.xml"), path);
  }

  static List<String> pomValues(Path file, String path) {
    String query = ("project/" + path).replaceAll("(\\w+)", "*[local-name()='$1']");
    var pom = new InputSource(file.toUri().toString());
    try {
      XPathNodes nodes =
          XPathFactory.newInstance().newXPath().evaluateExpression(query, pom, XPathNodes.class);
      return StreamSupport.stream(nodes.spliterator(), false).map(Node::getTextContent).toList();
    } catch (XPathExpressionException e) {
      throw new IllegalStateException(e);
    }
  }
}
