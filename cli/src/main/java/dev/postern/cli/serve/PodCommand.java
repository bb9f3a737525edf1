package dev.postern.cli.serve;

import dev.postern.controller.sandbox.kubernetes.ChartPods;
import dev.postern.controller.sandbox.kubernetes.DataKeySecret;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** What the charts' pods run before their own work. */
@Command(
    name = "pod",
    hidden = true,
    description = "Prepares a pod of Postern's charts. Each object is in the pod's namespace.")
public final class PodCommand {
  @Command(
      name = "data-key",
      description = "Puts a new key for data at rest in a Secret that has none.")
  void dataKey(
      @Parameters(paramLabel = "SECRET") String secret, @Parameters(paramLabel = "DIR") Path data)
      throws IOException {
    DataKeySecret.fill(secret, data);
  }

  @Command(name = "await", description = "Waits until a ConfigMap has data.")
  void await(@Parameters(paramLabel = "CONFIGMAP") String configMap)
      throws IOException, InterruptedException {
    ChartPods.awaitData(configMap);
  }

  @Command(name = "adopt", description = "Makes a Deployment the owner of a pod.")
  void adopt(
      @Parameters(paramLabel = "POD") String pod,
      @Parameters(paramLabel = "DEPLOYMENT") String deployment)
      throws IOException {
    ChartPods.adopt(pod, deployment);
  }
}
