package dev.postern.agent.plan;

/**
 * The one table of what detection knows. The first row that a project depends on names it, so a
 * framework stands above what it is built on.
 */
enum Stack {
  NEXT("Next.js", Part.FRONT, "next", "next dev", "--port \"$PORT\"", 3000),
  NUXT("Nuxt", Part.FRONT, "nuxt", "nuxt dev", "--port \"$PORT\"", 3000),
  SVELTE_KIT("SvelteKit", Part.FRONT, "@sveltejs/kit", "vite", Stack.STRICT_PORT, 5173),
  ASTRO("Astro", Part.FRONT, "astro", "astro dev", "--port \"$PORT\"", 4321),
  ANGULAR("Angular", Part.FRONT, "@angular/cli", "ng serve", "--port \"$PORT\"", 4200),
  REACT_ROUTER(
      "React Router", Part.FRONT, "@react-router/dev", "react-router dev", Stack.STRICT_PORT, 5173),
  VINXI("SolidStart", Part.FRONT, "vinxi", "vinxi dev", "--port \"$PORT\"", 3000),
  SOLID_START("SolidStart", Part.FRONT, "@solidjs/start", "vite", Stack.STRICT_PORT, 3000),
  CREATE_REACT_APP(
      "Create React App", Part.FRONT, "react-scripts", "react-scripts start", "", 3000),
  VUE_CLI(
      "Vue CLI", Part.FRONT, "@vue/cli-service", "vue-cli-service serve", "--port \"$PORT\"", 8080),
  VITE("Vite", Part.FRONT, "vite", "vite", Stack.STRICT_PORT, 5173),
  DEV_SERVER("a front end", Part.FRONT, "", "", "", 8080),
  NEST("NestJS", Part.NODE_BACK, "@nestjs/core", "", "", 3000),
  EXPRESS("Express", Part.NODE_BACK, "express", "", "", 3000),
  FASTIFY("Fastify", Part.NODE_BACK, "fastify", "", "", 3000),
  KOA("Koa", Part.NODE_BACK, "koa", "", "", 3000),
  HONO("Hono", Part.NODE_BACK, "hono", "", "", 3000),
  ELYSIA("Elysia", Part.NODE_BACK, "elysia", "", "", 3000),
  HAPI("hapi", Part.NODE_BACK, "@hapi/hapi", "", "", 3000),
  SAILS("Sails", Part.NODE_BACK, "sails", "", "", 3000),
  ADONIS("AdonisJS", Part.NODE_BACK, "@adonisjs/core", "", "", 3000),
  FEATHERS("Feathers", Part.NODE_BACK, "@feathersjs/feathers", "", "", 3000),
  APOLLO("Apollo Server", Part.NODE_BACK, "@apollo/server", "", "", 3000),
  RESTIFY("restify", Part.NODE_BACK, "restify", "", "", 3000),
  POLKA("Polka", Part.NODE_BACK, "polka", "", "", 3000),
  NODE_SERVER("a Node.js server", Part.NODE_BACK, "", "", "", 3000),
  DJANGO(
      "Django", Part.PYTHON_BACK, "django", "%s runserver --noreload", "\"127.0.0.1:$PORT\"", 8000),
  FASTAPI("FastAPI", Part.PYTHON_BACK, "fastapi", "-m uvicorn %s", "--port \"$PORT\"", 8000),
  FLASK("Flask", Part.PYTHON_BACK, "flask", "-m flask run --no-reload", "--port \"$PORT\"", 5000),
  PYTHON_SERVER("a Python server", Part.PYTHON_BACK, "", "", "", 8000),
  PYTHON("Python", Part.OTHER, "", "", "", 8000),
  // With no address, it asks a public service for the machine's own.
  STREAMLIT(
      "Streamlit",
      Part.OTHER,
      "streamlit",
      "-m streamlit run %s --server.headless true --server.address 127.0.0.1 --browser.gatherUsageStats false",
      "--server.port \"$PORT\"",
      8501),
  SPRING_BOOT("Spring Boot", Part.JAVA_BACK, "", "", "SERVER_PORT=\"$PORT\"", 8080),
  QUARKUS("Quarkus", Part.JAVA_BACK, "", "", "QUARKUS_HTTP_PORT=\"$PORT\"", 8080),
  MICRONAUT("Micronaut", Part.JAVA_BACK, "", "", "MICRONAUT_SERVER_PORT=\"$PORT\"", 8080),
  WAR("a war", Part.JAVA_BACK, "", "", "", 8080),
  JAVA_SERVER("a Java server", Part.JAVA_BACK, "", "", "", 8080),
  JAVA("Java", Part.OTHER, "", "", "", 8080),
  GO("Go", Part.GO_BACK, "", "", "", 8080),
  BUN("Bun", Part.NODE_BACK, "", "", "", 3000),
  NODE("Node.js", Part.OTHER, "", "", "", 3000),
  STATIC("a static site", Part.OTHER, "", "postern-static %s", "", 8080);

  private static final String STRICT_PORT = "--port \"$PORT\" --strictPort";

  /** What a stack is to a repository that has several. */
  enum Part {
    FRONT,
    NODE_BACK,
    PYTHON_BACK,
    JAVA_BACK,
    GO_BACK,
    OTHER
  }

  final String title;
  final Part part;
  final String dependency;

  /** The dev server. %s stands for the project's entry point. */
  final String program;

  /** The option or variable that tells the program its port; empty if it reads PORT. */
  final String portOption;

  final int usualPort;

  Stack(
      String title,
      Part part,
      String dependency,
      String program,
      String portOption,
      int usualPort) {
    this.title = title;
    this.part = part;
    this.dependency = dependency;
    this.program = program;
    this.portOption = portOption;
    this.usualPort = usualPort;
  }

  boolean isBack() {
    return part != Part.FRONT && part != Part.OTHER;
  }
}
