package dev.gpuward.lease.front;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.lease.engine.EngineKinds;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    ollama     | POST /api/show       |                                     | VISIT
    ollama     | GET /api/status      |                                     | QUIET
    ollama     | POST /api/chat       |                                     | WORK
    ollama     | OPTIONS /api/chat    | access-control-request-method: POST | WORK
    ollama     | OPTIONS /api/tags    | Access-Control-Request-Method: GET  | QUIET
    llama.cpp  | GET /models/sse      |                                     | FEED
    llama.cpp  | GET /base/models/sse |                                     | FEED
    llama.cpp  | POST /base/tokenize  |                                     | VISIT
    llama.cpp  | POST /api/show       |                                     | VISIT
    vllm       | POST /v1/messages/count_tokens |                           | VISIT
    ollama     | POST /api/blobs/a    |                                     | TRANSFER
    ollama     | POST /api/pull       |                                     | TRANSFER
    custom     | POST /pull           |                                     | WORK
    ollama     | DELETE /api/delete   |                                     | VISIT
    ollama     | POST /v1/messages    |                                     | WORK
    comfyui    | POST /api/settings/a |                                     | VISIT
    comfyui    | POST /api/prompt     |                                     | WORK
    comfyui    | GET /api/jobs?n=1    |                                     | QUIET
    comfyui    | GET /                | Accept: text/html                   | VISIT
    llama-swap | GET /logs/stream/a   | Accept: text/event-stream           | FEED
    llama-swap | GET /upstream/a/     |                                     | WORK
    vllm       | GET /v1/realtime     | Upgrade: websocket                  | WORK
    custom     | GET /speak?text=a    |                                     | WORK
    """)
  void onlyARequestForWorkMayStopAJob(
      String engine, String request, String header, Gate.Need need) {
    Routes routes = EngineKinds.routes(Spelling.choose("engine", engine, EngineKinds.ALL), "/base");

    List<String> line = Text.words(request);
    var asked =
        new DefaultHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.valueOf(line.getFirst()), line.getLast());
    Text.fields(Objects.requireNonNullElse(header, "Host: a"), ':').forEach(asked.headers()::set);

    assertThat(routes.need(asked)).isEqualTo(need);
  }
}
