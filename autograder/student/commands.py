import typer

from autograder.student import grade, hint, importing, init, reset, submit, watch

app = typer.Typer()
for command in (grade.grade, watch.watch, hint.hint, reset.reset, submit.submit, init.init):
    app.command()(command)
app.command("import")(importing.import_answers)
