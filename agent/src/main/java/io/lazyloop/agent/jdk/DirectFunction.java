package io.lazyloop.agent.jdk;

import static java.util.Objects.requireNonNull;

import io.lazyloop.bridge.CFunction;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import jdk.internal.access.SharedSecrets;
import jdk.internal.foreign.abi.ABIDescriptor;
import jdk.internal.foreign.abi.NativeEntryPoint;
import jdk.internal.foreign.abi.VMStorage;
import jdk.internal.foreign.abi.x64.X86_64Architecture;
import jdk.internal.loader.BootLoader;
import jdk.internal.misc.Unsafe;

/**
 * A C function on x86_64, called through the same stub of the JVM that the public linker ends in.
 * That linker spends about 0.1 s on working out where the arguments go and on generating code to
 * convert them. For seven integers there is nothing to work out or convert.
 */
final class DirectFunction extends CFunction {
  /** Falls back to the public linker on another processor, or where these insides have changed. */
  record Linking() implements Function<String, CFunction> {
    @Override
    public CFunction apply(String name) {
      try {
        // The search takes in the libraries that the JDK's own depend on, and so the C library.
        long address = isX86() ? BootLoader.getNativeLibraries().find(name) : 0;
        return address != 0 ? new DirectFunction(address) : CFunction.portable(name);
      } catch (LinkageError changed) {
        return CFunction.portable(name);
      }
    }

    private static boolean isX86() {
      return System.getProperty("os.arch").equals("amd64");
    }
  }

  private static final int REGISTER_ARGUMENTS = 6;

  /** The JVM's bit for {@code errno} in the mask of what to capture. */
  private static final int ERRNO = 1 << 2;

  private static final ABIDescriptor SYSTEM_V = callingConvention();
  private static final MethodHandle PLAIN = stub(false);
  private static final MethodHandle WITH_ERRNO = stub(true);

  private final long function;

  private DirectFunction(long function) {
    this.function = function;
  }

  @Override
  protected long call(long a, long b, long c, long d, long e, long f, long g) throws Throwable {
    return (long) PLAIN.invokeExact(function, a, b, c, d, e, f, g);
  }

  @Override
  protected long callWithErrno(long errno, long a, long b, long c, long d, long e, long f, long g)
      throws Throwable {
    return (long) WITH_ERRNO.invokeExact(function, errno, a, b, c, d, e, f, g);
  }

  private static ABIDescriptor callingConvention() {
    Unsafe.getUnsafe().ensureClassInitialized(Member.SYSTEM_V.owner());
    return (ABIDescriptor) requireNonNull(Member.SYSTEM_V.staticValue());
  }

  /** The stub takes the function's address, then that of {@code errno}, then the arguments. */
  private static MethodHandle stub(boolean capturesErrno) {
    List<VMStorage> places = new ArrayList<>();
    places.add(SYSTEM_V.targetAddrStorage());
    if (capturesErrno) {
      places.add(SYSTEM_V.capturedStateStorage());
    }
    byte integers = X86_64Architecture.StorageType.INTEGER;
    places.addAll(List.of(SYSTEM_V.inputStorage[integers]).subList(0, REGISTER_ARGUMENTS));
    places.add(X86_64Architecture.stackStorage((short) Long.BYTES, 0));
    NativeEntryPoint entry =
        NativeEntryPoint.make(
            SYSTEM_V,
            places.toArray(new VMStorage[0]),
            new VMStorage[] {SYSTEM_V.outputStorage[integers][0]},
            MethodType.methodType(long.class, Collections.nCopies(places.size(), long.class)),
            /* needsReturnBuffer= */ false,
            capturesErrno ? ERRNO : 0,
            /* needsTransition= */ true,
            /* usingAddressPairs= */ false);
    return SharedSecrets.getJavaLangInvokeAccess().nativeMethodHandle(entry);
  }
}
