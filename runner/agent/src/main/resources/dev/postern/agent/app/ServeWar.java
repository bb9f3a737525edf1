import java.io.File;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;

/**
 * Serves a war, given with a directory to work in. Tomcat's own launcher keeps running when a war
 * fails to start, and answers 404, which would be reviewed as if it were the application.
 */
public class ServeWar {
  public static void main(String[] arguments) {
    try {
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir(arguments[1]);
      tomcat.enableNaming();
      new File(arguments[1], "webapps").mkdirs();
      StandardContext war =
          (StandardContext) tomcat.addWebapp("", new File(arguments[0]).getAbsolutePath());
      war.setFailCtxIfServletStartFails(true);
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
}
