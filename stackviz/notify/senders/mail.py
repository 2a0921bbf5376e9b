import re
import smtplib
import ssl
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.urls import reverse

from stackviz.accounts import address
from stackviz.notify.models import Channel, Message
from stackviz.notify.senders import Gone, MailServerError, Rejected, SendError

_STATUS = re.compile(r"[245]\.\d{1,3}\.\d{1,3}")  # RFC 3463
# The other 5.1 codes are about the sender's address.
_NO_SUCH_RECIPIENT = {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10"}
# For servers that give no status code.
_NO_SUCH_USER = re.compile(r"(no such|unknown) (user|mailbox|recipient)|user unknown", re.I)


def send(channel: Channel, message: Message) -> None:
    if not settings.EMAIL_CONFIGURED:
        raise MailServerError("This server cannot send e-mail. Set STACKVIZ_EMAIL_URL.")
    notice = message.notice
    unsubscribe = address.site() + reverse("unsubscribe", query={"token": channel.secret})
    context = {"notice": notice, "unsubscribe": unsubscribe}
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    mail = EmailMultiAlternatives(
        notice.subject,
        render_to_string("notify/email.txt", context),
        to=[channel.target],
        headers={
            "Message-ID": f"<{message.uid}@{domain}>",
            "Auto-Submitted": "auto-generated",
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            "X-Stackviz-Event": notice.event,
        },
    )
    mail.attach_alternative(render_to_string("notify/email.html", context), "text/html")
    try:
        mail.send()
    except OSError as error:
        raise _explain(error) from None


def _explain(error: OSError) -> SendError:
    match error:
        case smtplib.SMTPRecipientsRefused():
            [(code, reply)] = error.recipients.values()
            return _explain_refusal(code, reply.decode(errors="replace"))
        case smtplib.SMTPDataError(smtp_code=code):
            failure = Rejected if code >= 500 else SendError
            return failure(f"The mail server refused the message ({code}).")
        case smtplib.SMTPSenderRefused(smtp_code=code):
            problem = f"refused the sender ({code}). Check STACKVIZ_EMAIL_FROM and"
        case smtplib.SMTPAuthenticationError():
            problem = "refused the user name or password. Check"
        case smtplib.SMTPNotSupportedError():
            problem = "does not offer STARTTLS or sign-in. Check"
        case ssl.SSLCertVerificationError():
            problem = "has a certificate that is not trusted. Check"
        case _:
            problem = f"failed ({type(error).__name__}). Check"
    return MailServerError(f"The mail server {problem} STACKVIZ_EMAIL_URL.")


def _explain_refusal(code: int, reply: str) -> SendError:
    """A refusal at RCPT. Postfix also reports a bad sender and a denied relay only then."""
    status = found[0] if (found := _STATUS.match(reply)) else ""
    codes = f"{code} {status}".strip()
    unknown = status in _NO_SUCH_RECIPIENT if status else _NO_SUCH_USER.search(reply)
    if code >= 500 and unknown:
        return Gone(f"The mail server does not know this address ({codes}).")
    if code < 500 or status.startswith("5.2."):
        return SendError(f"The mailbox takes no mail at the moment ({codes}).")
    return MailServerError(
        f"The mail server refused to send ({codes}). "
        "Check STACKVIZ_EMAIL_FROM and STACKVIZ_EMAIL_URL."
    )
