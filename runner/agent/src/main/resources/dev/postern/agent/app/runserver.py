"""Runs manage.py, and has its runserver do what a deployment leaves to a web server and to collectstatic.

collectstatic itself is not run: it can take minutes, and may write outside the checkout or to a shared bucket.
"""

import json
import os
import runpy
import sys
from importlib.util import find_spec
from types import SimpleNamespace

del sys.argv[0]
sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
# Asset compilers call programs of the virtual environment.
os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]

from django.conf import Settings, settings
from django.core.management.base import BaseCommand


def allow_localhost(loaded):
    loaded.ALLOWED_HOSTS = [*loaded.ALLOWED_HOSTS, "localhost", "127.0.0.1"]
    loaded.SECURE_SSL_REDIRECT = False


def hide_toolbar(loaded):
    """It covers the right side of each page."""
    if any(name.startswith("debug_toolbar") for name in loaded.INSTALLED_APPS):
        loaded.DEBUG_TOOLBAR_CONFIG = {**getattr(loaded, "DEBUG_TOOLBAR_CONFIG", {}), "SHOW_TOOLBAR_CALLBACK": lambda request: False}


def serve_websockets(loaded):
    """Since Channels 4, only Daphne's runserver does."""
    apps = loaded.INSTALLED_APPS
    if "channels" in apps and hasattr(loaded, "ASGI_APPLICATION") and find_spec("daphne") and "daphne" not in apps:
        loaded.INSTALLED_APPS = ["daphne", *apps]


def compile_on_request(loaded):
    """As these libraries do with DEBUG on."""
    loaded.COMPRESS_OFFLINE = False
    loaded.SASS_PROCESSOR_ENABLED = True
    if isinstance(getattr(loaded, "PIPELINE", None), dict):
        loaded.PIPELINE["PIPELINE_ENABLED"] = False


def find_static(name):
    """The source of a static file, or else what a build left in STATIC_ROOT."""
    from django.contrib.staticfiles import finders
    from django.utils._os import safe_join

    built = settings.STATIC_ROOT and safe_join(str(settings.STATIC_ROOT), name)
    return finders.find(name) or (built if built and os.path.isfile(built) else None)


def serve_static_files(options):
    from django.contrib.staticfiles import handlers, storage, views

    options.update(use_static_handler=True, insecure_serving=True)
    views.finders = SimpleNamespace(find=find_static)

    # The project's own routes may serve other files under the same prefix.
    handler = handlers.StaticFilesHandler
    has_prefix = handler._should_handle
    handler._should_handle = lambda self, path: (
        has_prefix(self, path) and ".." not in path and bool(find_static(self.file_path(path).lstrip("/")))
    )

    # Only collectstatic makes the names with hashes. A file that it would not find is still an error.
    hashed = storage.ManifestFilesMixin.stored_name
    storage.ManifestFilesMixin.stored_name = lambda self, name: (
        name if not self.hashed_files and find_static(name.partition("?")[0]) else hashed(self, name)
    )


def print_errors():
    """With DEBUG off, Django's own logging only mails a view's exception."""
    if not settings.LOGGING:
        settings.LOGGING = {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "loggers": {"django.request": {"handlers": ["errors"]}},
        }


def vite_manifest(named, prefix):
    if named and os.path.isfile(named):
        return named
    names = (os.path.join(prefix or "", name) for name in ("manifest.json", ".vite/manifest.json"))
    return next(filter(None, map(find_static, names)), None)


def use_vite_build():
    """Where setup has built the assets, no dev server of Vite runs."""
    for config in getattr(settings, "DJANGO_VITE", {}).values():
        manifest = isinstance(config, dict) and vite_manifest(config.get("manifest_path"), config.get("static_url_prefix"))
        if manifest:
            config.update(dev_mode=False, manifest_path=manifest)
    if not hasattr(settings, "DJANGO_VITE"):
        manifest = vite_manifest(*(getattr(settings, "DJANGO_VITE_" + name, "") for name in ("MANIFEST_PATH", "STATIC_URL_PREFIX")))
        if manifest:
            settings.DJANGO_VITE_DEV_MODE, settings.DJANGO_VITE_MANIFEST_PATH = False, manifest
    # It may have read the settings already.
    loader = sys.modules.get("django_vite.core.asset_loader")
    if loader:
        loader.DjangoViteAssetLoader._instance = None


def build_tailwind():
    """For django-tailwind-cli, with the program that setup took from npm. A style sheet in git is used as it is."""
    from django.core.management import call_command

    modules = os.path.join(sys.prefix, "tailwind", "node_modules")
    if os.path.isdir(modules) and not find_static(str(getattr(settings, "TAILWIND_CLI_DIST_CSS", "css/tailwind.css"))):
        os.environ["NODE_PATH"] = modules
        settings.TAILWIND_CLI_PATH = os.path.join(modules, ".bin", "tailwindcss")
        settings.TAILWIND_CLI_AUTOMATIC_DOWNLOAD = False
        # Or else it asks a public host for the latest.
        with open(os.path.join(modules, "tailwindcss", "package.json"), "rb") as manifest:
            settings.TAILWIND_CLI_VERSION = json.load(manifest)["version"]
        call_command("tailwind", "build")


def load(loaded, module, original=Settings.__init__):
    original(loaded, module)
    allow_localhost(loaded)
    hide_toolbar(loaded)
    serve_websockets(loaded)
    if not loaded.DEBUG:
        compile_on_request(loaded)


def execute(command, *arguments, original=BaseCommand.execute, **options):
    from django.apps import apps

    if type(command).__module__.endswith(".runserver") and apps.ready and apps.is_installed("django.contrib.staticfiles"):
        if not settings.DEBUG and settings.STATIC_URL:
            serve_static_files(options)
            print_errors()
        if apps.is_installed("django_tailwind_cli"):
            build_tailwind()
        if apps.is_installed("django_vite"):
            use_vite_build()
    return original(command, *arguments, **options)


Settings.__init__ = load
BaseCommand.execute = execute
runpy.run_path(sys.argv[0], run_name="__main__")
