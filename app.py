"""`python app.py` serves Eigenweb, and `app:app` is its WSGI application."""

if __name__ == "__main__":
    from eigenweb.cli.commands import main

    main()
else:
    from eigenweb.web import create_app

    app = create_app()
