package io.lazyloop.agent.jdk.hooks;

import io.lazyloop.agent.jdk.Releases;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change to a JDK method: a static handler that runs on entry to it, or before each call that
 * it makes to some other method.
 *
 * <p>A handler that returns nothing only observes. Otherwise its result replaces the method's or
 * the call's, unless it is the least value of an {@code int} or a {@code long}, null, or false, and
 * then the JDK's code runs.
 *
 * @param owner the class, by its binary name
 * @param method the name and descriptor
 * @param callee the name and descriptor of what is called, or null for the method's entry
 * @param replacedArgument the parameter that the result is stored in instead, or -1
 * @param releases those that have the place, and in which it means what the handler takes it for
 */
public record Hook(
    String owner,
    String method,
    @Nullable String callee,
    int replacedArgument,
    Releases releases,
    Method handler,
    List<Input> inputs) {

  /** In place of a callee: the handler runs as the method returns. */
  static final String RETURN = "return";

  static final Input A0 = argument(0);
  static final Input A1 = argument(1);
  static final Input A2 = argument(2);
  static final Input A3 = argument(3);

  static final String FD = "Ljava/io/FileDescriptor;";
  static final Input OWN_FD = field("fd", FD);

  /** Where an argument of a handler comes from. */
  record Input(Kind kind, int index, String field, String descriptor) {
    enum Kind {
      ARGUMENT,
      PARAMETER,
      THIS,
      FIELD
    }
  }

  /** A place in the JDK, which becomes a hook once it has a handler. */
  record Site(
      String owner,
      String method,
      @Nullable String callee,
      int replacedArgument,
      Releases releases) {
    Site beforeCallTo(String called) {
      return new Site(owner, method, called, replacedArgument, releases);
    }

    Site onReturn() {
      return beforeCallTo(RETURN);
    }

    Site replacingArgument(int index) {
      return new Site(owner, method, callee, index, releases);
    }

    Site from(int release) {
      return new Site(owner, method, callee, replacedArgument, releases.from(release));
    }

    Site through(int release) {
      return new Site(owner, method, callee, replacedArgument, releases.through(release));
    }

    Hook calls(Class<?> handlers, String name, Input... inputs) {
      for (Method handler : handlers.getDeclaredMethods()) {
        if (handler.getName().equals(name)
            && Modifier.isStatic(handler.getModifiers())
            && Modifier.isPublic(handler.getModifiers())
            && handler.getParameterCount() == inputs.length) {
          return new Hook(
              owner, method, callee, replacedArgument, releases, handler, List.of(inputs));
        }
      }
      throw new IllegalStateException(
          "no public static handler " + handlers.getName() + "." + name);
    }
  }

  static Site in(String owner, String method) {
    return new Site(owner, method, null, -1, Releases.ALL);
  }

  /** An argument of the call, or on entry of the method itself, not counting the receiver. */
  static Input argument(int index) {
    return new Input(Input.Kind.ARGUMENT, index, "", "");
  }

  /** A parameter of the method that makes the call. */
  static Input parameter(int index) {
    return new Input(Input.Kind.PARAMETER, index, "", "");
  }

  /** The receiver of the call. */
  static Input receiver() {
    return argument(-1);
  }

  /** The value that the method is about to return. */
  static Input result() {
    return argument(-1);
  }

  static Input self() {
    return new Input(Input.Kind.THIS, 0, "", "");
  }

  /** A field of the hooked class. */
  static Input field(String name, String descriptor) {
    return new Input(Input.Kind.FIELD, 0, name, descriptor);
  }

  ClassDesc handlerClass() {
    return ClassDesc.of(handler.getDeclaringClass().getName());
  }

  MethodTypeDesc handlerType() {
    return MethodTypeDesc.ofDescriptor(
        MethodType.methodType(handler.getReturnType(), handler.getParameterTypes())
            .descriptorString());
  }

  /** The handler's name in the gateway, which stack traces show. */
  String gatewayName() {
    String type = handler.getDeclaringClass().getName();
    return type.substring(type.lastIndexOf('.') + 1) + "$" + handler.getName();
  }

  /** Names all that the hook needs of the JDK. */
  public String describe() {
    StringBuilder text = new StringBuilder(owner).append('.').append(method);
    if (callee != null) {
      text.append(callee.equals(RETURN) ? " returning" : " calling " + callee);
    }
    for (Input input : inputs) {
      if (input.kind() == Input.Kind.FIELD) {
        text.append(" with the field ").append(input.field());
      }
    }
    return text.toString();
  }
}
