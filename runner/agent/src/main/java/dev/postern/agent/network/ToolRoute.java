package dev.postern.agent.network;

import com.google.common.base.Ascii;
import dev.postern.support.network.CorporateProxy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The proxy and the CAs that some commands are given, in the forms that their tools read.
 *
 * @param proxy one of the agent's forwarders, or empty for the machine's own settings
 */
public record ToolRoute(Optional<CorporateProxy> proxy, List<String> directHosts, Trust trust) {
  public Map<String, String> variables() {
    Map<String, String> variables = new LinkedHashMap<>(trust.variables());
    proxy.ifPresent(own -> {
      String login = own.username().isEmpty() ? "" : own.username() + ":" + own.password() + "@";
      String url = "http://" + login + own.address();
      var upper =
          Map.of("HTTP_PROXY", url, "HTTPS_PROXY", url, "NO_PROXY", String.join(",", directHosts));
      variables.putAll(upper);
      // In both letter cases, since tools disagree.
      upper.forEach((name, value) -> variables.put(Ascii.toLowerCase(name), value));
      variables.put("NODE_USE_ENV_PROXY", "1");
      // Yarn 2 and later read none of those.
      variables.putAll(Map.of("YARN_HTTP_PROXY", url, "YARN_HTTPS_PROXY", url));
    });
    return variables;
  }

  /** Without the proxy's password, since Java prints the variable that carries them. */
  public Map<String, String> javaProperties() {
    Map<String, String> properties = new TreeMap<>(trust.javaProperties());
    proxy.ifPresent(own -> {
      for (String scheme : List.of("http", "https")) {
        properties.put(scheme + ".proxyHost", own.address().getHost());
        properties.put(scheme + ".proxyPort", Integer.toString(own.address().getPort()));
      }
      properties.put("http.nonProxyHosts", String.join("|", directHosts).replace("::1", "[::1]"));
    });
    return properties;
  }
}
