first_names: [Ana, Ben, Carla, David, Elena, Felix, Grace, Hugo, Iris, James, Karen, Leo, Maya, Noah, Olga, Paul,
  Quinn, Rosa, Sam, Tara, Uma, Victor, Wendy, Yusuf, Zoe, Adam, Bianca, Chen, Diana, Eric, Fatima, George, Hannah,
  Ivan, Julia, Kenji, Laura, Marco, Nina, Omar, Priya, Rafael, Sofia, Tom, Vera, Walter, Amir, Clara, Diego, Emma,
  Frank, Gita, Henry, Ines, Jonas, Kim, Lucas, Mei, Nadia, Oscar]
last_names: [Adams, Baker, Costa, Diaz, Evans, Fischer, Garcia, Hall, Ito, Jones, Khan, Lee, Martin, Novak, Okafor,
  Patel, Reed, Silva, Turner, Vega, Walker, Young, Zhang, Ali, Brown, Clark, Dubois, Edwards, Ford, Green, Hansen,
  Ivanov, Jensen, King, Lopez, Meyer, Nguyen, Owens, Park, Rossi, Singh, Torres, Weber, Wong, Berg, Cohen, Davis,
  Foster, Gupta, Hill, Kelly, Lewis, Moore, Nelson, Perez, Rivera, Sato, Taylor, Ward, Wright]
cities: [Albany, Austin, Boise, Boulder, Dayton, Denver, Eugene, Fresno, Madison, Memphis, Mobile, Oakland, Omaha,
  Orlando, Raleigh, Reno, Salem, Savannah, Spokane, Tacoma, Tampa, Toledo, Tucson, Tulsa]
streets: [Alder Road, Birch Lane, Canal Street, Cedar Avenue, Church Street, Elm Street, Harbor Drive, Hillside Avenue,
  Juniper Way, Lake Road, Maple Avenue, Market Street, Mill Lane, Orchard Road, Park Avenue, River Road]
