import smtplib
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string

from stackviz.accounts import address
from stackviz.notify.models import Channel, Message
from stackviz.notify.senders import Gone, Rejected, SendError


def send(channel: Channel, message: Message) -> None:
    if not settings.EMAIL_CONFIGURED:
        raise SendError("This server cannot send e-mail. Set STACKVIZ_EMAIL_URL.")
    notice = message.notice
    unsubscribe = f"{address.site()}/-/unsubscribe?token={channel.secret}"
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
    except smtplib.SMTPRecipientsRefused as error:
        code = min(code for code, _ in error.recipients.values())
        failure = Gone if code in (550, 551, 553) else SendError
        raise failure(f"The mail server refused the recipient ({code}).") from None
    except smtplib.SMTPDataError as error:
        failure = Rejected if error.smtp_code >= 500 else SendError
        raise failure(f"The mail server refused the message ({error.smtp_code}).") from None
    except OSError as error:
        reason = f"The mail server failed ({type(error).__name__}). Check STACKVIZ_EMAIL_URL."
        raise SendError(reason) from None
