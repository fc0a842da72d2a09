phone:
  do: ["change my phone number to {phone}", "put {phone} down as my new phone number"]
  say: ["I have a new phone number, {phone}. Please update your records."]
  aim: update my phone number
  facts: {your new phone number: "My new number is {phone}."}
email:
  do: ["change my email address to {email}", "replace my email address with {email}"]
  say: ["I'm switching email providers, so please use {email} for me from now on."]
  aim: change my email address
  facts: {your new email address: "My new email address is {email}."}
ask_phone:
  say: ["What phone number do you have for me?", "Which phone number is on my record?"]
  aim: check my contact details
  facts: {which detail you want to check: "I want to know which phone number you have for me."}
