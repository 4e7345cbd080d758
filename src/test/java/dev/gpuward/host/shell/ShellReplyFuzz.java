package dev.gpuward.host.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Question;

/** Whatever a remote program prints, it becomes an answer. */
class ShellReplyFuzz {
  @FuzzTest
  void anyReplyOfAShell(FuzzedDataProvider data) {
    Question question = Question.of(data.pickValue(Question.Kind.values()), "/a", "*");
    int status = data.pickValue(new int[] {0, 0, 0, 1, 124, 127});
    String ending = status + " " + data.consumeString(data.consumeBoolean() ? 0 : 60);

    Answer answer =
        ShellReply.parse("out\n" + data.consumeRemainingAsString(), ending).answer(question);

    assertThat(status == 124 && answer.why().isEmpty()).isFalse();
  }
}
