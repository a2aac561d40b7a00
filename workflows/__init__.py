"""What a user does. The browser, the API and the command line all call these."""
