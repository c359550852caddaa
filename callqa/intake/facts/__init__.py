"""What is known of a call, merged from all that has come in, in whichever order it came."""
