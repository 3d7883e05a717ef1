"""A classifier behind HTTP."""

from bushu.core.errors import require

require("serve", "Serving", "fastapi", "uvicorn", "python_multipart")

from bushu.serve.routes import create_app  # noqa: E402
from bushu.serve.running import run  # noqa: E402

__all__ = ["create_app", "run"]
