@param String name
@param String link
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>Sign in the command · Postern</title>
  <link rel="stylesheet" href="/postern.css">
</head>
<body>
<main class="narrow">
  <h1>Sign in the command</h1>
  <div class="card">
    <p>A program on this computer asks to act as <strong>${name}</strong>. Go on only if you have just run <code>postern login</code>.</p>
    <p class="actions"><a class="button primary" href="${link}">Go on</a></p>
  </div>
</main>
</body>
</html>
