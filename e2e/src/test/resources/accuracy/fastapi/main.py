from fastapi import FastAPI
from fastapi.responses import HTMLResponse

app = FastAPI()


@app.get("/", response_class=HTMLResponse)
def home(count: int = 0):
    return f'<form><button name="count" value="{count + 1}">Count is {count}</button></form>'
