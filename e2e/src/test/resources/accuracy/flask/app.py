from flask import Flask, request

app = Flask(__name__)


@app.get("/")
def home():
    count = request.args.get("count", 0, int)
    return f'<form><button name="count" value="{count + 1}">Count is {count}</button></form>'
