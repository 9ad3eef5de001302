"""An independent SMTP server on loopback, which can refuse or drop on cue."""

from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from support.servers import free_port


class Inbox:
    def __init__(self):
        self.mails, self.refused, self.dropped = [], set(), set()
        # By a step, RCPT or DATA, and an address: a reply to give, or a function to call first.
        self.cues = {}

    def _cue(self, step, address, server):
        cue = self.cues.get((step, address))
        return cue(server) if callable(cue) else cue

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return f"450 No room for {address}"
        if reply := self._cue("RCPT", address, server):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        [address] = envelope.rcpt_tos
        if reply := self._cue("DATA", address, server):
            return reply
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        if address in self.dropped:
            server.transport.abort()
        return "250 OK"

    def take(self):
        """Each new mail's subject, by its address."""
        taken, self.mails = sorted((mail["To"], mail["Subject"]) for mail in self.mails), []
        return taken


@contextmanager
def smtp_server(**options):
    inbox = Inbox()
    inbox.port = free_port()
    controller = Controller(inbox, "127.0.0.1", inbox.port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
