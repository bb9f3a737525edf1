package dev.postern.agent.browser.review;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import dev.postern.support.job.JobFailure;
import dev.postern.support.sandbox.SandboxProcesses;
import org.junit.jupiter.api.Test;

class BrowserCrashTest extends InBrowser {
  @Override
  protected Reply reply(String path, HttpExchange exchange, String body) {
    if (path.equals("/crash")) {
      SandboxProcesses.kill(String.valueOf(root.getFileName()));
    }
    return new Reply(302, "", "Set-Cookie", "sid=cookie-of-the-step", "Location", "/crash");
  }

  @Test
  void aBrowserThatEndsInsideAStepLeavesItsCookiesUnknown() {
    assertThatThrownBy(() -> review("goto: /")).isInstanceOf(JobFailure.class);

    assertThat(seen.seal()).isFalse();
  }
}
