"""A language model as a player, through any OpenAI-compatible server, such as llama.cpp, vLLM or Ollama.

    OPENAI_MODEL=NAME openra-league match py:language_model:player bot:blitz --games 2

OPENAI_BASE_URL names the server, and OPENAI_API_KEY holds its key if it needs one.
"""

import json
import os
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from openra_league.envs.text import TextPolicy

SERVER = os.environ.get("OPENAI_BASE_URL") or "http://127.0.0.1:8080/v1"
MODEL = os.environ.get("OPENAI_MODEL", "default")
KEY = "".join(os.environ.get("OPENAI_API_KEY", "").split())
SECONDS = 60
BUSY, REFUSED = (429, 500, 502, 503, 504), (401, 403)


def chat(prompt: str, retries: int = 4) -> str:
    body = {"model": MODEL, "messages": [{"role": "user", "content": prompt}]}
    request = Request(f"{SERVER.rstrip('/')}/chat/completions", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if KEY:
        request.add_unredirected_header("Authorization", f"Bearer {KEY}")
    try:
        with urlopen(request, timeout=SECONDS) as response:
            return json.load(response)["choices"][0]["message"]["content"] or ""
    except HTTPError as error:
        if error.code in BUSY and retries:
            time.sleep(8 / 2**retries)
            return chat(prompt, retries - 1)
        # A server that refuses a key may quote a part of it.
        said = "check OPENAI_API_KEY" if error.code in REFUSED else error.read().decode(errors="replace")
        cause = f"status {error.code}: {said}"
    except TimeoutError:
        raise  # The Policy counts this reply as late.
    except (OSError, HTTPException, ValueError, LookupError) as error:
        cause = f"{type(error).__name__}: {error}"
    message = f"no reply from the server at OPENAI_BASE_URL: {cause}"
    raise ConnectionError(message.replace(KEY, "[key]") if KEY else message)


player = TextPolicy(chat, timeout=SECONDS, concurrency=8)
