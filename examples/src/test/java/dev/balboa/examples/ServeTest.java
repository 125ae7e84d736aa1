package dev.balboa.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeTest {
  private static final String MODEL =
      """
      meta_graphs {
        graph_def {
          node { name: 'word' op: 'Placeholder' attr { key: 'dtype' value { type: DT_STRING } } }
          node { name: 'n' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } } }
          node { name: 'loud' op: 'StringUpper' input: 'word' }
          node { name: 'square' op: 'Square' input: 'n' }
        }
        signature_def { key: 'serving_default' value {
          inputs { key: 'word' value { name: 'word:0' dtype: DT_STRING } }
          inputs { key: 'n' value { name: 'n:0' dtype: DT_INT32 } }
          outputs { key: 'loud' value { name: 'loud:0' } }
          outputs { key: 'square' value { name: 'square:0' } } } }
        signature_def { key: 'one' value {
          inputs { key: 'n' value { name: 'n:0' dtype: DT_INT32 } }
          outputs { key: 'square' value { name: 'square:0' } } } }
      }
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"instances": [{"word": "a", "n": 2}, {"word": {"b64": "Yg=="}, "n": 3}]} | 200 | {"predictions":[{"loud":"A","square":4},{"loud":"B","square":9}]}
          {"inputs": {"word": ["a"], "n": [[1, 2]]}}                                | 200 | {"outputs":{"loud":["A"],"square":[[1,4]]}}
          {"signature_name": "one", "instances": [5]}                               | 200 | {"predictions":[25]}
          {"inputs": {"word": ["a"]}}                                               | 400 | no input
          {"signature_name": "one", "inputs": [[1], [2, 3]]}                        | 400 | differ in length
          {"signature_name": "one", "inputs": 5000000000}                           | 400 | int32
          {"inputs"                                                                 | 400 | error
          """)
  void itAnswersAsTensorFlowServingDoes(String request, int status, String reply)
      throws IOException, InterruptedException {
    HttpServer server = Serve.start(GraphFiles.read(MODEL.getBytes(UTF_8)), 0);
    try (HttpClient client = HttpClient.newHttpClient()) {
      assertThat(server.getAddress().getAddress().isLoopbackAddress()).isTrue();
      URI address =
          URI.create(
              "http://localhost:" + server.getAddress().getPort() + "/v1/models/model:predict");
      HttpResponse<String> response =
          client.send(
              HttpRequest.newBuilder(address)
                  .POST(HttpRequest.BodyPublishers.ofString(request))
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(response.body()).contains(reply);
      assertThat(response.statusCode()).isEqualTo(status);
    } finally {
      server.stop(0);
    }
  }
}
