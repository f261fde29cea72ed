package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each case gives the body of a public class A, before and after. */
class ApiBreaksTest {
  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          public class B {}              | class B {}                         | A$B is gone
          protected void f() {}          | ''                                 | A.f()V is gone
          public void f(int i) {}        | public void f(long i) {}           | A.f(I)V is gone
          public A() {}                  | private A() {}                     | A.<init>()V is gone
          public enum E { X, Y }         | public enum E { X }                | E.Y:Lp/A$E; is gone
          public int i;                  | protected int i;                   | is no longer public
          public static int i;           | public int i;                      | is no longer static
          public void f() {}             | public static void f() {}          | became static
          public void f() {}             | public final void f() {}           | f()V became final
          public class B {}              | public final class B {}            | A$B became final
          public class B {}              | public abstract class B {}         | A$B became abstract
          public void f(int... i) {}     | public void f(int[] i) {}          | lost its varargs
          public void f() {}             | public void f() throws Exception {}| changed its exceptions
          public List<Long> l;           | public List<String> l;             | its generic signature
          public class B<T> {}           | public class B<T, U> {}            | its type parameters
          public static final int I = 1; | public static final int I = 2;     | value from 1 to 2
          public interface I {}          | public class I {}                  | another kind of type
          public interface I {}          | public interface I { void f(); }   | is new and abstract
          public interface I {}          | public interface I extends Runnable {} | is new and abstract
          public abstract class B {}     | public abstract class B { protected abstract void f(); } | is new and abstract
          public interface I extends Cloneable {} | public interface I {}     | lost the supertype
          public interface I extends Set<Long> {} | public interface I extends Set<A> {} | lost the supertype
          class H { public int i; } public class B extends H {} | public class B {} | A$B.i:I is gone
          """)
  void reports(String before, String after, String expected) throws IOException {
    assertThat(breaks("p", before, after)).anySatisfy(line -> assertThat(line).contains(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int i; private void f() {} class B {}     | public void g() {}
          protected final void f() {}               | public void f() {}
          public String toString() { return null; } | ''
          public interface I {}                     | public interface I { default void f() {} }
          public class B<T> {}                      | public class B<T> implements Cloneable {}
          public enum E { X }                       | public enum E { X { void f() {} }; abstract void f(); }
          public class B { public void f() {} }     | class H { public void f() {} } public class B extends H {}
          public abstract class B { B() {} }        | public abstract class B { B() {} public abstract void f(); }
          """)
  void allows(String before, String after) throws IOException {
    assertThat(breaks("p", before, after)).isEmpty();
  }

  @Test
  void internalPackagesAreExempt() throws IOException {
    assertThat(breaks("p.internal", "public void f() {}", "")).isEmpty();
  }

  private List<String> breaks(String inPackage, String before, String after) throws IOException {
    return ApiBreaks.between(compile(inPackage, before), compile(inPackage, after));
  }

  private Api compile(String inPackage, String body) throws IOException {
    Path classes = Files.createTempDirectory(folder, "build");
    Path source =
        Files.writeString(
            classes.resolve("A.java"),
            "package %s; import java.util.*; public class A { %s }".formatted(inPackage, body));
    String[] args = {"-proc:none", "-cp", classes.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, args)).isZero();
    return new Api(classes);
  }
}
