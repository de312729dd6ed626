"""What the synthetic voices say: three sentences each, as an agent might."""

TEXTS = [
    "Thanks for waiting. I found your booking for next week. Would you like to keep the same seat?",
    "I'm sorry about that. The parcel went to the wrong depot. It should reach you tomorrow morning.",
    "That's a good question. Most people choose the smaller plan. You can always change it later.",
    "Let me check the calendar. There's a free slot on Thursday afternoon. Shall I hold it for you?",
    "Your card was declined. The bank didn't give a reason. Do you have another one we could try?",
    "It looks like rain later. You may want to take a coat. The evening should be dry, though.",
    "The kitchen closes at ten. We still have a table by the window. How many people are coming?",
    "I've reset your password. A link is on its way to your phone. Please open it within the hour.",
    "First, turn the router off. Wait until all the lights go dark. Then plug it back in for me.",
    "Good news, the part has arrived. We can fit it whenever you like. The work takes half a day.",
    "I couldn't find that name. Could you spell it for me, slowly? I'll search the records again.",
    "The train leaves from platform four. It's running a little late. You have time for a coffee.",
    "We got your form yesterday. One page is missing a signature. I can send you a fresh copy.",
    "The doctor is away until Monday. Her colleague could see you today. Would that be all right?",
    "Your balance is looking healthy. Two payments are due this month. Neither of them is large.",
    "That model is out of stock. We expect more before the holidays. Shall I put one aside?",
    "Take the second road on the left. Follow it past the old library. The entrance is at the back.",
    "I understand how annoying that is. Nobody should have to wait so long. Let me put it right.",
    "The meeting has been moved. It now starts just after lunch. Everyone else has been told.",
    "You're very welcome. It was a pleasure talking with you. Enjoy the rest of your weekend.",
]
