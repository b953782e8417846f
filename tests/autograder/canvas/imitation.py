"""An imitation of Canvas's API on this computer, with a second server as its file store.

It follows Canvas's source and documentation where they set a trap for a client. It is not Canvas.
"""

import itertools
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "7~imitation0Token0Wq9Z"
ASSIGNMENT = "/api/v1/courses/12/assignments/345"
PAGE_SIZE = 3  # whatever is asked for


@dataclass
class Person:
    id: int
    name: str
    group: int | None = None
    due: str | None = None
    attempt: int | None = None
    submitted: str | None = None
    files: list = field(default_factory=list)
    body: str | None = None
    excused: bool = False
    status: str | None = None
    typed_seconds: int = 0
    score: float | None = None
    posted: bool = False
    comments: list = field(default_factory=list)


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Server:
    def __init__(self):
        self.app, self.seen = Flask(__name__), []
        self.app.before_request(self._note)
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True, request_handler=Quiet)
        self.site = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def _note(self):
        self.seen.append((request.method, request.url, str(request.headers), request.get_data()))

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Canvas(Server):
    def __init__(self):
        super().__init__()
        self.store, self.address = Server(), f"{self.site}/courses/12/assignments/345"
        self.settings = {"id": 345, "course_id": 12, "name": "Homework 1", "points_possible": 13.0}
        self.settings |= {"due_at": "2020-10-19T03:59:00Z", "published": True, "post_manually": True}
        self.people, self.files, self.jobs, self._ids = {}, {}, {}, itertools.count(7000)
        self.late_policy = None  # percent per day
        self.throttles = []  # statuses for the next requests
        self.before = lambda: None  # runs before each request, and may answer it
        self.after_accepting = lambda: None  # likewise, once a job is queued
        self.links_to, self.direct_urls, self.redirects_uploads = self.site, False, True
        self.unattachable, self.ungradable, self.is_paused = set(), set(), False
        self.app.before_request(self._admit)
        for method, path, view in [
            ("GET", ASSIGNMENT, lambda: self.settings),
            ("GET", f"{ASSIGNMENT}/submissions", self._list),
            ("GET", "/api/v1/courses/12/late_policy", self._late_policy),
            ("GET", "/files/<int:file>/download", lambda file: redirect(f"{self.store.site}/{file}")),
            ("POST", f"{ASSIGNMENT}/submissions/<int:user>/comments/files", self._allow_upload),
            ("GET", "/api/v1/files/<int:file>/create_success", self._attachment),
            ("POST", f"{ASSIGNMENT}/submissions/update_grades", self._queue),
            ("GET", "/api/v1/progress/<int:job>", self._progress),
        ]:
            self.app.add_url_rule(path, path, view, methods=[method])
        self.store.app.add_url_rule("/<int:file>", "get", lambda file: self.files[file][1] or abort(404))
        self.store.app.add_url_rule("/upload", "upload", self._upload, methods=["POST"])

    def close(self):
        self.store.close()
        super().close()

    def enrol(self, id, name, **facts):
        self.people[id] = Person(id, name, **facts)

    def hand_in(self, user, files, at="2020-10-18T12:00:00Z"):
        ids = [self._keep(name, data) for name, data in files.items()]
        for person in self._group(self.people[user]):
            person.files, person.submitted, person.attempt = ids, at, (person.attempt or 0) + 1

    def scores(self):
        return {each.id: each.score for each in self.people.values() if each.score is not None}

    def pages(self, user):
        """For each comment, its file's text, or None."""
        return [self.files[ids[0]][1].decode() if ids else None for _, ids in self.people[user].comments]

    def writes(self):
        return [url for method, url, *_ in self.seen if method != "GET"]

    def run_jobs(self):
        for job in self.jobs.values():
            if data := job.pop("data", None):
                missing = [user for user in data if user not in self.people or user in self.ungradable]
                for user in (user for user in data if user not in missing):
                    self._update(self.people[user], data[user])
                job["workflow_state"] = "failed" if missing else "completed"

    def _keep(self, name, data):
        self.files[file := next(self._ids)] = (name, data)
        return file

    def _group(self, person):
        return (
            [each for each in self.people.values() if each.group == person.group]
            if person.group
            else [person]
        )

    def _admit(self):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return {"errors": [request.headers.get("Authorization")]}, 401, {"WWW-Authenticate": "Bearer"}
        if self.throttles:
            return "403 Forbidden (Rate Limit Exceeded)", self.throttles.pop()
        return self.before()

    def _attachment(self, file):
        url = f"{self.store.site}/{file}" if self.direct_urls else f"{self.site}/files/{file}/download"
        return {"id": file, "display_name": self.files[file][0], "size": len(self.files[file][1]), "url": url}

    def _list(self):
        start, wanted = int(request.args.get("bookmark", 0)), request.args.getlist("include[]")
        people = list(self.people.values())
        reply = jsonify([self._record(each, wanted) for each in people[start : start + PAGE_SIZE]])
        if start + PAGE_SIZE < len(people):
            query = "".join(f"&include[]={each}" for each in wanted)
            onward = f"{self.links_to}{request.path}?bookmark={start + PAGE_SIZE}{query}"
            reply.headers["link"] = f'<{onward}>; rel="next"'
        return reply

    def _record(self, person, wanted):
        due = person.due or self.settings["due_at"]
        end = datetime.fromisoformat(person.submitted) if person.submitted else datetime.now(UTC)
        seconds = max((end - datetime.fromisoformat(due)).total_seconds(), 0) if due else 0
        seconds = person.typed_seconds if person.status == "late" else seconds
        late = not person.excused and (
            person.status == "late" if person.status else bool(person.submitted and seconds)
        )
        deducted = 13 * (self.late_policy or 0) / 100 * -(-seconds // 86_400) if late else 0
        state = "graded" if person.score is not None else "submitted" if person.submitted else "unsubmitted"
        record = {"user_id": person.id, "assignment_id": 345, "attempt": person.attempt, "body": person.body}
        record |= {"submitted_at": person.submitted, "cached_due_date": due, "workflow_state": state}
        record |= {"late": late, "seconds_late": seconds, "late_policy_status": person.status}
        record |= {"excused": person.excused or None, "entered_score": person.score}
        record |= {"score": None if person.score is None else max(person.score - deducted, 0)}
        record |= {"posted_at": "2020-11-01T00:00:00Z" if person.posted else None}
        record |= {"attachments": list(map(self._attachment, person.files))} if person.files else {}
        last, _, first = person.name.partition(", ")
        included = {
            "user": {"name": f"{first} {last}", "sortable_name": person.name, "login_id": f"u{person.id}"},
            "group": {"id": person.group, "name": person.group and f"Team {person.group}"},
            "submission_comments": [
                {"id": n, "comment": text}
                | ({"attachments": list(map(self._attachment, ids))} if ids else {})
                for n, (text, ids) in enumerate(person.comments)
            ],
        }
        return record | {name: included[name] for name in wanted}

    def _late_policy(self):
        if self.late_policy is None:
            abort(404)
        policy = {"late_submission_deduction": self.late_policy}
        return {"late_policy": policy | {"late_submission_deduction_enabled": bool(self.late_policy)}}

    def _allow_upload(self, user):
        given = {"name": request.form["name"], "size": request.form["size"], "user": str(user)}
        return {"upload_url": f"{self.store.site}/upload", "upload_params": given}

    def _upload(self):
        data, parts = request.files["file"].read(), re.findall(rb'; name="(\w+)"', request.get_data())
        if parts != [b"name", b"size", b"user", b"file"] or len(data) != int(request.form["size"]):
            abort(400)
        file = self._keep(request.form["name"], data)
        if self.redirects_uploads:
            return redirect(f"{self.site}/api/v1/files/{file}/create_success", 303)
        return self._attachment(file), 201

    def _queue(self):
        data = defaultdict(dict)
        for key, value in request.form.items():
            user, name = re.match(r"grade_data\[(\d+)]\[(\w+)]", key).groups()
            data[int(user)][name] = value
        if not data or not self.settings["published"]:
            abort(401 if data else 400)
        job = next(self._ids)
        self.jobs[job] = {"id": job, "workflow_state": "queued", "data": data}
        return self.after_accepting() or {"id": job, "workflow_state": "queued"}

    def _progress(self, job):
        state = self.jobs[job]["workflow_state"]
        if state == "queued":
            self.jobs[job]["workflow_state"] = "running"
        elif not self.is_paused:
            self.run_jobs()
        return {"id": job, "workflow_state": state}

    def _update(self, person, fields):
        if "posted_grade" in fields:
            shared = not self.settings.get("grade_group_students_individually")
            for each in self._group(person) if shared else [person]:
                if each is person or not each.excused:
                    each.score, each.excused = float(fields["posted_grade"]), False
                    each.posted |= not self.settings["post_manually"]
        if "text_comment" in fields:
            files = [] if person.id in self.unattachable else [int(fields["file_ids"])]
            person.comments.append((fields["text_comment"], files))
