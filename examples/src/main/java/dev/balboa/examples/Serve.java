package dev.balboa.examples;

import com.fasterxml.jackson.core.JacksonException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.balboa.graph.Graph;
import dev.balboa.tensorflow.GraphFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Serves a SavedModel on this machine alone, with TensorFlow Serving's predict request. */
@Command(name = "serve", description = "Serve a SavedModel over HTTP, on loopback.")
final class Serve implements Callable<Integer> {
  private static final int LARGEST_REQUEST = 16 << 20;

  @Spec CommandSpec command;

  @Parameters(paramLabel = "DIR", description = "The SavedModel's folder.")
  Path folder = Path.of("");

  @Option(names = "--port", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int port = 8501;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Require.within(command, "--port", port, 0, 65_535);
    HttpServer server = start(GraphFiles.read(folder), port);
    command
        .commandLine()
        .getOut()
        .printf(
            "POST to http://localhost:%s/v1/models/model:predict%n", server.getAddress().getPort())
        .flush();
    Thread.currentThread().join();
    return 0;
  }

  /** Threads may share a graph. */
  static HttpServer start(Graph model, int port) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/v1/models/", exchange -> answer(model, exchange));
    server.start();
    return server;
  }

  private static void answer(Graph model, HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readNBytes(LARGEST_REQUEST + 1);
      if (!exchange.getRequestMethod().equals("POST")
          || !exchange.getRequestURI().getPath().endsWith(":predict")) {
        send(exchange, 404, Map.of("error", "POST to /v1/models/model:predict."));
      } else if (body.length > LARGEST_REQUEST) {
        send(exchange, 413, Map.of("error", "A request may have " + LARGEST_REQUEST + " bytes."));
      } else {
        try {
          send(exchange, 200, PredictJson.predict(model, PredictJson.FORMAT.mapFrom(body)));
        } catch (JacksonException | RuntimeException problem) {
          send(exchange, 400, Map.of("error", String.valueOf(problem.getMessage())));
        }
      }
    }
  }

  private static void send(HttpExchange exchange, int status, Object reply) throws IOException {
    byte[] json = PredictJson.FORMAT.asBytes(reply);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, json.length);
    exchange.getResponseBody().write(json);
  }
}
