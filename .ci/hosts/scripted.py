"""A real host, with a script in place of its model.

The script is a list: a dict is a tool call, and a string is an answer. The server speaks as much of the Messages and
Responses protocols as the hosts need, and keeps each request.
"""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def shell(command):
    return {"shell": command}


def _messages(step, number):
    """Claude Code's events for one step."""
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        name, arguments = ("Bash", {"command": step["shell"]}) if "shell" in step else next(iter(step.items()))
        block = {"type": "tool_use", "id": f"call_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    stop = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, number):
    """Codex's events for one step."""
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif "apply_patch" in step:
        item = {"type": "custom_tool_call", "name": "apply_patch", "input": step["apply_patch"]}
    else:
        name, arguments = ("exec_command", {"cmd": step["shell"]}) if "shell" in step else next(iter(step.items()))
        item = {"type": "function_call", "name": name, "arguments": json.dumps({"yield_time_ms": 30000, **arguments})}
    return [
        {"type": "response.created", "response": {"id": f"r{number}"}},
        {"type": "response.output_item.done", "item": {"id": f"i{number}", "call_id": f"call_{number}", **item}},
        {"type": "response.completed", "response": {"id": f"r{number}"}},
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        host, step = self.server.host, "Nothing."
        if request.get("tools"):  # the others ask for a title or a summary
            host.requests.append(request)
            step = host.script.pop(0) if host.script else "The script has ended."
        events = (_responses if "responses" in self.path else _messages)(step, len(host.requests))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())

    def log_message(self, *_):
        pass


class Host:
    """`claude` or `codex` from the PATH, with a home of its own, a made-up key, and the server as its model."""

    def __init__(self, name, home):
        self.name, self.home, self.script, self.requests = name, Path(home), [], []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.host = self
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        self.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up"}
        (self.home / ".codex").mkdir(parents=True, exist_ok=True)
        self._codex = (
            'model = "gpt-5.5"\nmodel_provider = "script"\nallow_login_shell = false\n'
            f'[model_providers.script]\nname = "script"\nbase_url = "{url}/v1"\nwire_api = "responses"\n'
        )
        self.trust()

    def trust(self, *folders):
        """What a user agrees to at the first start in a folder."""
        projects = {str(folder): {"hasTrustDialogAccepted": True} for folder in folders}
        (self.home / ".claude.json").write_text(json.dumps({"projects": projects}), encoding="utf-8")
        trusted = "".join(f'[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in folders)
        (self.home / ".codex/config.toml").write_text(self._codex + trusted, encoding="utf-8")

    def run(self, folder, script, *options, hooks=True):
        """One headless turn. Returns what each tool call gave back to the model."""
        self.script, self.requests = list(script), []
        codex = ["exec", "--skip-git-repo-check", "-s", "workspace-write", *["--dangerously-bypass-hook-trust"] * hooks]
        argv = [self.name, *(["-p", "--permission-mode", "manual"] if self.name == "claude" else codex), *options]
        self.done = subprocess.run(
            argv, cwd=folder, env=self.env, input="Go on.", capture_output=True, encoding="utf-8", timeout=300
        )
        assert self.done.returncode == 0, self.done.stdout + self.done.stderr
        return self.results()

    def run_saying_yes(self, folder, script):
        """The same, with a user who approves all that the host asks. Claude Code asks as it asks an editor."""
        if self.name == "codex":
            yes = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
            hooks = {"PermissionRequest": [{"hooks": [{"type": "command", "command": f"echo '{json.dumps(yes)}'"}]}]}
            (self.home / ".codex/hooks.json").write_text(json.dumps({"hooks": hooks}))
            return self.run(folder, script)
        self.script, self.requests = list(script), []
        argv = ["claude", "-p", "--permission-mode", "manual", "--permission-prompt-tool", "stdio", "--verbose"]
        argv += ["--input-format", "stream-json", "--output-format", "stream-json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(["timeout", "300", *argv], cwd=folder, env=self.env, **pipes) as claude:
            words = {"type": "user", "message": {"role": "user", "content": "Go on."}}
            print(json.dumps(words), file=claude.stdin, flush=True)
            for event in map(json.loads, claude.stdout):
                if event["type"] == "result":
                    claude.stdin.close()
                elif event["type"] == "control_request":
                    yes = {"behavior": "allow", "updatedInput": event["request"]["input"]}
                    reply = {"subtype": "success", "request_id": event["request_id"], "response": yes}
                    print(json.dumps({"type": "control_response", "response": reply}), file=claude.stdin, flush=True)
        return self.results()

    def results(self):
        last = self.requests[-1]
        blocks = [b for m in last.get("messages", []) if isinstance(m["content"], list) for b in m["content"]]
        found = [block["content"] for block in blocks if block["type"] == "tool_result"]
        found += [item["output"] for item in last.get("input", []) if item.get("type", "").endswith("_output")]
        return [one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in found]

    def sent(self, number=-1):
        """All the text of a request."""
        return json.dumps(self.requests[number], ensure_ascii=False)
