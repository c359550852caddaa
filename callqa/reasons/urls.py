from django.urls import URLPattern

app_name = "reasons"
urlpatterns: list[URLPattern] = []
