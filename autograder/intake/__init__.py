"""From what was uploaded to who submitted it and which code is theirs."""
