@import dev.postern.support.page.Report
@import dev.postern.support.page.ReportText
@import dev.postern.proto.api.Job
@import dev.postern.support.page.Pages
@param Report report
!{Job job = report.job();}
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'">
  <title>${ReportText.status(job)}: ${ReportText.title(job)}</title>
  <style>$unsafe{Pages.stylesheet()}</style>
</head>
<body>
<main>
  <p class="quiet">Postern ${ReportText.kind(job)}</p>
  <h1><span class="badge ${ReportText.status(job)}">${ReportText.status(job)}</span> ${ReportText.title(job)}</h1>
  <p>${ReportText.tally(job)}</p>
  @template.sections(report = report)
</main>
</body>
</html>
