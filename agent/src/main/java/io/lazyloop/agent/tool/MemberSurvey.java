package io.lazyloop.agent.tool;

import io.lazyloop.agent.jdk.Member;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.reflect.AccessFlag;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Looks in the JDK's class files for what the agent needs beside its hooks: the rows of {@link
 * Member}, and the internal classes and members that its own code links to. Those are read from the
 * jar, so that no list of them can fall behind. It loads no class of the JDK to look at it.
 */
public final class MemberSurvey {
  private static final String NO_CLASS = "no such class";
  private static final String NO_MEMBER = "no such member";

  private MemberSurvey() {}

  /** Returns why the agent's code could fail on this JDK, or null if all that it uses is there. */
  public static @Nullable String refusal() throws IOException, URISyntaxException {
    List<Finding> findings = new ArrayList<>(ofLinks());
    findings.addAll(ofTable());
    for (Finding finding : findings) {
      if (!finding.fits()) {
        return "this JDK has no " + finding.need();
      }
    }
    return null;
  }

  /** Leaves out the members of modules that this runtime was linked without. */
  static List<Finding> ofTable() throws IOException {
    List<Finding> findings = new ArrayList<>();
    for (Member member : Member.values()) {
      if (member.isExpected() && hasPackageOf(member.row().owner())) {
        Member.Row row = member.row();
        ClassModel owner = read(row.owner());
        String obstacle =
            owner == null
                ? NO_CLASS
                : flagsOf(owner, row.name(), row.descriptor()) == null ? NO_MEMBER : null;
        findings.add(new Finding(describe(row.owner(), row.name(), row.descriptor()), obstacle));
      }
    }
    return findings;
  }

  static List<Finding> ofLinks() throws IOException, URISyntaxException {
    Map<String, Finding> findings = new TreeMap<>();
    try (ZipFile jar = new ZipFile(agentJar().toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          byte[] classFile = jar.getInputStream(entry).readAllBytes();
          for (PoolEntry constant : ClassFile.of().parse(classFile).constantPool()) {
            addLink(constant, findings);
          }
        }
      }
    }
    return List.copyOf(findings.values());
  }

  static Path agentJar() throws URISyntaxException {
    return Path.of(MemberSurvey.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static void addLink(PoolEntry constant, Map<String, Finding> findings)
      throws IOException {
    if (constant instanceof ClassEntry type && isInternal(type)) {
      String need = nameOf(type);
      if (!findings.containsKey(need)) {
        findings.put(need, new Finding(need, read(need) == null ? NO_CLASS : null));
      }
    } else if (constant instanceof MemberRefEntry link && isInternal(link.owner())) {
      String name = link.name().stringValue();
      String descriptor = link.type().stringValue();
      String need = describe(nameOf(link.owner()), name, descriptor);
      if (!findings.containsKey(need)) {
        boolean fits = resolves(link.owner(), name, descriptor);
        findings.put(need, new Finding(need, fits ? null : NO_MEMBER));
      }
    }
  }

  /** Whether the class or one of its supertypes has such a member, and lets other packages in. */
  private static boolean resolves(ClassEntry type, String name, String descriptor)
      throws IOException {
    ClassModel model = read(nameOf(type));
    if (model == null) {
      return false;
    }
    AccessFlags flags = flagsOf(model, name, descriptor);
    if (flags != null) {
      return flags.has(AccessFlag.PUBLIC) || flags.has(AccessFlag.PROTECTED);
    }
    List<ClassEntry> supertypes = new ArrayList<>(model.interfaces());
    model.superclass().ifPresent(supertypes::add);
    for (ClassEntry supertype : supertypes) {
      if (resolves(supertype, name, descriptor)) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable AccessFlags flagsOf(ClassModel owner, String name, String descriptor) {
    for (FieldModel field : owner.fields()) {
      if (field.fieldName().equalsString(name) && field.fieldType().equalsString(descriptor)) {
        return field.flags();
      }
    }
    for (MethodModel method : owner.methods()) {
      if (method.methodName().equalsString(name) && method.methodType().equalsString(descriptor)) {
        return method.flags();
      }
    }
    return null;
  }

  private static boolean isInternal(ClassEntry type) {
    String name = type.asInternalName();
    return name.startsWith("jdk/internal/") || name.startsWith("sun/");
  }

  private static boolean hasPackageOf(String className) {
    String name = className.substring(0, className.lastIndexOf('.'));
    return ModuleLayer.boot().modules().stream()
        .anyMatch(module -> module.getPackages().contains(name));
  }

  private static @Nullable ClassModel read(String className) throws IOException {
    try (InputStream in =
        ClassLoader.getPlatformClassLoader()
            .getResourceAsStream(className.replace('.', '/') + ".class")) {
      return in == null ? null : ClassFile.of().parse(in.readAllBytes());
    }
  }

  private static String nameOf(ClassEntry type) {
    return type.asInternalName().replace('/', '.');
  }

  private static String describe(String owner, String name, String descriptor) {
    return owner + "." + name + (descriptor.startsWith("(") ? "" : " ") + descriptor;
  }
}
