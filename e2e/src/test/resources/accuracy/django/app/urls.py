from django.http import HttpResponse
from django.urls import path


def home(request):
    count = int(request.GET.get("count", 0))
    return HttpResponse(f'<form><button name="count" value="{count + 1}">Count is {count}</button></form>')


urlpatterns = [path("", home)]
