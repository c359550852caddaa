"""The phrases that label a value, in lower case and without apostrophes.

A comma separates phrases, a slash separates words that may each stand in one place, and # stands
for "number" and its short forms.
"""

import re
from enum import Enum, auto

from ml.redaction.kinds import Kind
from ml.redaction.vocabulary import words


class Force(Enum):
    NAMES = auto()  # Names a secret, which may follow at some distance or in the reply.
    HINTS = auto()  # "My card": only what follows directly is a secret.
    AMOUNT = auto()  # What follows is a price, a year or the like.
    REFERENCE = auto()  # What follows may be long, but identifies an order and not a person.
    NOTHING = auto()  # Only keeps a shorter phrase inside it from counting.


NAMES = {
    Kind.CARD: """
        card/cc/credit/debit/visa/mastercard/amex/long #, card details,
        number/digits on the/your/my/that card/front, sixteen/16 digit/digits
    """,
    Kind.EXPIRY: """
        expiry, expiration, exp, expires, expire, expiring, expired, run/runs out,
        valid/good thru/through/until/till, valid to/from, card good/valid for
    """,
    Kind.SECURITY_CODE: """
        cvv, cvc, cv, csc, ccv, cid, c v v/c, cbv, cvb, cbb,
        security/verification/authentication/authorization/authorisation code/number/digits,
        digits/numbers/code/number on/from/at the back/reverse/rear, back of the/your card,
        three/3 on the back/reverse/other, one/ones on the back,
        three/3 digit/digits, otp, o t p, one time code/passcode, six/6 digit code, six/6 digits,
        signature strip/stripe/panel, last three/3 on, and the code, four/4 digits on the front,
        code we/i sent/texted/just, flip/turn it/that over, six/6 digit number,
        login/activation/recovery/authenticator/sms/text code, two/2 factor/step,
        code you received/got, sent/texted/send/text you a/the code,
        read/enter/whats/is the code
    """,
    Kind.ACCOUNT: """
        account/acct/acc/ac/routing/member/membership/policy/customer/subscriber #/id,
        license/licence/passport/medicare/patient/checking/savings/id #/id, a c no/number,
        banking/client/user/login/loan/overdraft/mortgage/employee/student/loyalty/rewards #/id,
        sort code, iban, bsb, mrn, medicaid/nhs/insurance/record #/id
    """,
    Kind.SOCIAL_SECURITY: """
        ssn, s s n, social security/insurance, your/my social, national insurance, tax/taxpayer id,
        ni number, nino, tfn
    """,
    Kind.PHONE: """
        phone/telephone/mobile/cell/cellphone/contact/callback/fax/home/work #,
        best/good/what/which number, call you back on/at, call back number, area code,
        reach/call/text/contact me/you/him/her at/on
    """,
    Kind.PIN: "pin, p i n, pincode, access/door/gate/alarm/entry/lockbox code",
    Kind.PASSWORD: """
        password, pwd, passphrase, passcode, pass word/phrase/code, codeword, code word,
        maiden name, made in name,
        memorable/secret/security/safe/safety/verbal/challenge word/answer/phrase/place/name,
        memorable/secret information, mothers/fathers middle/first name, street/road you grew up,
        security/secret question, first pet/school/car, childhood/favorite/favourite pet, pets name,
        name of the/your/my pet/first/childhood, place/city/town of birth, city/town were you born,
        you grow/grew up on/in, childhood nickname/friend, high school mascot, wifi/network key,
        what/which answer, answer did/do you, word/phrase we/you have/gave/chose/set/picked,
        your phrase/hint/clue, magic word, i log/sign in with, where were/was you/she/he born,
        word on the/your account/file
    """,
    Kind.BIRTH_DATE: """
        date/day/year/month of birth, birth date/day/year, birthdate, birthday, dob, d o b, born,
        memorable/security date
    """,
    Kind.EMAIL: "email, e mail, email/mail address/id, e mail address",
    Kind.ADDRESS: """
        address, zip, zipcode, postcode, eircode, zip/post/postal code, live/living/reside at/on,
        house/apartment/flat/unit number, street name, the first line, moved/moving to,
        p o box, po box, where do you live, lives/resides at,
        where should/shall/can/do we/i ship/send/deliver/mail/post,
        where are/am we/i shipping/sending/delivering/mailing/posting, live over/out/up/down at/on,
        where would/do you like/want it/this/that/them shipped/sent/delivered/mailed/posted,
        ship/deliver/mail/post it/this/that/them to,
        where should/shall the/our engineer/technician/driver/courier go/come
    """,
    Kind.NAME: """
        name, surname, who am i, whom am i, who im, whos calling/speaking, who is calling/speaking
    """,
    Kind.NUMBER: """
        last/final/first/next four/4, last digits, ending, ends/end/ended/ending in/with,
        starts/starting/begins/beginning with, your/my number
    """,
}
HINTS = {
    Kind.CARD: "card, visa, mastercard, amex, credit, debit",
    Kind.ACCOUNT: "account, acct, acc, ac, checking, savings, policy, license, licence, passport",
    Kind.SOCIAL_SECURITY: "social",
    Kind.PHONE: "phone, mobile, cell, tel, telephone, landline, whatsapp",
    Kind.SECURITY_CODE: "code",
}
OTHERS = {
    Force.AMOUNT: """
        amount, balance, total, cost, costs, price, priced, pay, paid, paying, payment, charge,
        charged, overcharged, fare, bill, billed, fee, refund, refunded, owe, owed, owes, due,
        transfer, spend, spent, deposit, deposited, withdraw, withdrew, withdrawal, limit, worth,
        rent, income, earn, earnings, wage, wages, expenses, monthly,
        salary, premium, budget, deductible, comes/come/came to, how much/many/long/old,
        what time/day, when, year, date, model, version, error, room, flight, extension, ext, route,
        quantity, mileage, score, rate, scale, press, option, reading, usd, eur, gbp, rs,
        error/promo/discount/status/tax/voucher code, article, kb, faq, form, section, page, sku,
        appointment, delivery, booked, scheduled, meter, odometer,
        quoted, quote you/me/was, estimate, borrow, borrowed, lent, repay, repaid, repayment,
        debited, credited, invoiced, reimbursed, overdrawn, overdraft, arrears, outstanding,
        instalment, installment, pension is/was/of, excess is/was/of, the sum, cheque for,
        went/gone/going up/down to/by/from
    """,
    Force.REFERENCE: """
        order, ticket, invoice, reference, ref, case/booking/reservation #/id/code/reference,
        order/ticket/invoice/reference/confirmation/tracking #/id/code/reference,
        claim/serial/transaction/model/part/item/flight/room/report #/id/code/reference,
        seat/table/train/bus/gate/platform/parcel/product/channel/job/repair #/id/code/reference
    """,
    Force.NOTHING: """
        ip/web/website/mac/branch/store/office/our/return address, in order, to address,
        company/business/product/user/file/plan name, name of the, when youre/you ready
    """,
}
LABEL_WORDS = frozenset(
    re.findall("[a-z]+", " ".join([*NAMES.values(), *HINTS.values(), *OTHERS.values()]))
)
# These expire too, and when they do is no secret.
NOT_CARDS = words(
    """offer contract warranty policy plan subscription membership promotion promo coupon voucher
    trial lease link quote discount points deal license licence passport insurance session rate
    password ticket coverage time data battery money stock"""
)
