import java.io.File;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.ValveBase;

/**
 * Serves a war, given with a directory to work in and its path. Tomcat's own launcher keeps running
 * when a war fails to start, and answers 404, which would be reviewed as if it were the application.
 */
public class ServeWar {
  public static void main(String[] arguments) {
    try {
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir(arguments[1]);
      tomcat.enableNaming();
      new File(arguments[1], "webapps").mkdirs();
      StandardContext war =
          (StandardContext) tomcat.addWebapp(arguments[2], new File(arguments[0]).getAbsolutePath());
      war.setFailCtxIfServletStartFails(true);
      if (!arguments[2].isEmpty()) {
        redirectInto(arguments[2], tomcat.addContext("", null));
      }
      tomcat.start();
      if (!war.getState().isAvailable()) {
        throw new IllegalStateException("The war did not start.");
      }
      // The port opens only now.
      tomcat.setPort(Integer.parseInt(System.getenv().getOrDefault("PORT", "8080")));
      tomcat.getConnector();
      tomcat.getServer().await();
    } catch (Exception e) {
      e.printStackTrace();
      // The war's own threads would keep the JVM running.
      System.exit(1);
    }
  }

  /** So that a page is found with and without the war's path. A 307 keeps a request's method. */
  private static void redirectInto(String path, Context root) {
    root.getPipeline().addValve(new ValveBase() {
      @Override
      public void invoke(Request request, Response response) {
        String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
        response.setStatus(307);
        response.setHeader("Location", path + request.getRequestURI() + query);
      }
    });
  }
}
