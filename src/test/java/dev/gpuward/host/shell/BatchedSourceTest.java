package dev.gpuward.host.shell;

import static dev.gpuward.Machines.healthy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.doctor.Case;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.doctor.view.DiagnosisJson;
import dev.gpuward.gpu.view.GpusJson;
import dev.gpuward.host.Answer;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import dev.gpuward.host.Transcript;
import dev.gpuward.machine.Machine;
import dev.gpuward.survey.Examination;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.view.ExaminationView;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchedSourceTest {
  static List<Case> linuxCases() {
    return Case.all().stream()
        .filter(example -> example.faulty().get().host().os() == Os.LINUX)
        .toList();
  }

  private static String report(Host host) {
    var machine = new Machine(host);
    return DiagnosisJson.of(machine, Doctor.diagnose(machine, Inquiry.EVERYTHING))
        + ""
        + ExaminationView.json(Examination.of(machine))
        + GpusJson.of(host, machine.gpus());
  }

  @ParameterizedTest
  @MethodSource("linuxCases")
  void twelveTripsLearnAllThatSingleQuestionsWould(Case example) {
    Host machine = example.faulty().get().host();
    var trips = new AtomicInteger();
    var remote =
        new BatchedSource(
            questions -> {
              trips.incrementAndGet();
              return questions.stream().map(machine::ask).toList();
            },
            host -> Examination.of(new Machine(host)));

    assertThat(remote.read(BatchedSourceTest::report)).isEqualTo(report(machine));
    assertThat(trips.get()).isLessThan(BatchedSource.MOST_TRIPS);
  }

  @Test
  void anEndlessChainEndsAsUnknown() {
    var trips = new AtomicInteger();
    var remote =
        new BatchedSource(questions -> List.of(Answer.of("/" + trips.incrementAndGet())), _ -> {});

    Fact<String> last =
        remote.read(
            host -> {
              Fact<String> next = Fact.known("/0", "");
              while (next.isKnown()) {
                next = next.flatMap(path -> host.text(HostPath.of(path)));
              }
              return next;
            });

    assertThat(last.whyUnknown()).isPresent();
    assertThat(trips).hasValue(12);
  }

  @Test
  void aSleepingCardIsNotWokenWhileItsStateIsOnItsWay() {
    Host machine = healthy().file(FakeMachine.gpu(0) + "/power/runtime_status", "suspended").host();
    var asked = new Transcript(machine);

    new BatchedSource(
            questions -> questions.stream().map(asked::ask).toList(),
            host -> Examination.of(new Machine(host)))
        .read(BatchedSourceTest::report);

    assertThat(asked.exchanges())
        .isNotEmpty()
        .noneMatch(
            exchange -> exchange.question().subject().matches(".*(hwmon|gpu_busy_percent).*"));
  }
}
